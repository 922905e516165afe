// The paper's quadratic programs, each a batch over classes for the solver in kernels/qp.h.
// `gram` is the images' Gram matrix on the device.
#pragma once

#include <optional>
#include <span>

#include "host/device/context.h"
#include "host/solvers/qp_options.h"

namespace wac {

// Minimizes 1/2 a'Ha + q'a within bounds from a feasible start, keeping its sum if asked to.
// Bounds and start have a row per problem, or one for all.
struct BoxQps {
  Matrix linear;
  Matrix lower;
  Matrix upper;
  Matrix start;
  bool keeps_sum;
};

template <class Real>
QpSolutions solve_box_qps(const Context& context, In<Real> gram, const BoxQps& problems,
                          const QpOptions& options);

// One-vs-all hinge-loss SVMs, as signed dual variables. With a free bias, as in libsvm, it is each
// outcome's sum_multiplier; without, as in liblinear, it is left to a constant feature.
template <class Real>
QpSolutions solve_svms(const Context& context, In<Real> gram, std::span<const std::int32_t> labels,
                       Index classes, double cost, bool has_free_bias, const QpOptions& options);

// Eq. 15, and for zeta = 0 Eq. 14. Takes each class's beta_DT without its bias and returns beta.
struct OneClassAdjustment {
  double zeta;
  double cap;  // C; C * N >= 1
  std::optional<double> min_correlation;
};

template <class Real>
QpSolutions adjust_one_class(const Context& context, In<Real> gram, const Matrix& transferred,
                             const OneClassAdjustment& adjustment, const QpOptions& options);

// Eq. 8 and formulation B: minimizes c'c - prior'c + C sum(max(0, c'x)) over the rows x of
// `images`, subject to transferred'c >= min_correlation. Returns c.
struct HyperplaneAdjustment {
  double cost;  // C
  std::optional<double> min_correlation;
};

template <class Real>
QpSolutions adjust_hyperplanes(const Context& context, In<Real> gram, In<Real> images,
                               const Matrix& priors, const Matrix& transferred,
                               const HyperplaneAdjustment& adjustment, const QpOptions& options);

// weights * images, which turns dual variables into hyperplanes.
template <class Real>
Matrix combine_images(Backend& backend, const Matrix& weights, In<Real> images) {
  const Buffer<Real> combined(backend, weights.rows(), images.cols, "hyperplanes");
  multiply(backend, to_device<Real>(backend, weights, "QP solutions"), images, combined.view());
  return to_host_in_double(backend, combined.view());
}

// Problems on the device at once, which bounds the memory that a batch takes.
constexpr Index kQpsAtOnce = 256;

}  // namespace wac
