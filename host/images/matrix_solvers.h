// The heavy steps by themselves, on a caller's own matrices and in their precision.
#pragma once

#include "host/images/image_map.h"
#include "host/solvers/qp.h"
#include "host/solvers/transfer_options.h"

namespace wac {

template <class Real>
struct MatrixSolvers {
  const Context& context;

  // The kernel between each row of `rows` and each of `cols`, or of `rows` again.
  void gram(const Array& rows, const std::optional<Array>& cols, ImageKernel kernel, double gamma,
            View<Real> host_out) const;

  // Eq. 10 with K = [images'; 1']: `images` has a row per label, and Psi one more column than it.
  TransferSolution solve_transfer(const Matrix& class_gram, const Array& images,
                                  const Labels& labels, const std::optional<Matrix>& targets,
                                  const TransferOptions& options) const;
  // Its value and gradient at `psi`. If that is only as wide as `images`, no ones are added.
  std::pair<double, Matrix> transfer_loss(const Matrix& psi, const Matrix& class_gram,
                                          const Array& images, const Labels& labels,
                                          const std::optional<Matrix>& targets,
                                          const TransferOptions& options) const;

  // The QPs of qp.h.
  QpSolutions solve_qps(const Array& hessian, const BoxQps& problems,
                        const QpOptions& options) const;
  QpSolutions solve_svms(const Array& gram, const Labels& labels, double cost, bool has_free_bias,
                         const QpOptions& options) const;
  QpSolutions adjust_one_class(const Array& gram, const Matrix& transferred,
                               const OneClassAdjustment& adjustment,
                               const QpOptions& options) const;
};

}  // namespace wac
