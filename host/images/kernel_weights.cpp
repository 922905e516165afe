#include "host/images/kernel_weights.h"

#include "host/solvers/qp.h"

namespace wac {
namespace {

// An image's kernel with itself says nothing of its class, and would make noise look aligned.
void centre_and_hollow(Matrix& gram) {
  const Index size = gram.rows();
  gram.diagonal().setZero();
  gram.diagonal() = gram.rowwise().sum() / std::max<Index>(size - 1, 1);
  gram.rowwise() -= gram.colwise().mean().eval();
  gram.colwise() -= gram.rowwise().mean().eval();
  gram.diagonal().setZero();
}

}  // namespace

// Non-negative least squares: minimize |sum(w K) - target|^2.
Vector learn_kernel_weights(const Context& context, std::vector<Matrix> grams,
                            const Labels& labels) {
  const Index count = std::ssize(grams);
  Matrix target =
      Matrix::NullaryExpr(std::ssize(labels), std::ssize(labels),
                          [&](Index i, Index j) { return labels[i] == labels[j] ? 1.0 : 0.0; });
  centre_and_hollow(target);
  Vector inverse_sizes(count);
  for (Index k = 0; k < count; ++k) {
    centre_and_hollow(grams[k]);
    inverse_sizes(k) = grams[k].norm() > 0 ? 1 / grams[k].norm() : 0;
    grams[k] *= inverse_sizes(k);
  }
  const Matrix overlaps = Matrix::NullaryExpr(
      count, count, [&](Index i, Index j) { return grams[i].cwiseProduct(grams[j]).sum(); });
  const Matrix linear = Matrix::NullaryExpr(
      1, count, [&](Index, Index k) { return -grams[k].cwiseProduct(target).sum(); });
  const Matrix zero = Matrix::Zero(1, count);
  const BoxQps problem{linear, zero, Matrix::Constant(1, count, kInfinity<double>), zero, false};
  const auto hessian = to_device<double>(context.backend, overlaps, "kernel overlaps");
  Vector weights = solve_box_qps<double>(context, hessian, problem, {1e-9})
                       .values.transpose()
                       .cwiseProduct(inverse_sizes);
  if (!(weights.sum() > 0)) weights.setOnes();
  return weights / weights.sum();
}

}  // namespace wac
