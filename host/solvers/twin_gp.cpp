#include "host/solvers/twin_gp.h"

#include <Eigen/Cholesky>

#include "host/core/module.h"
#include "host/solvers/ceres/minimize.h"

namespace wac {

TwinGaussianProcess::TwinGaussianProcess(Matrix outputs, double bandwidth, double ridge)
    : outputs_(std::move(outputs)),
      squared_lengths_(outputs_.rowwise().squaredNorm()),
      ridge_(ridge) {
  Matrix squared = -2 * outputs_ * outputs_.transpose();
  squared.colwise() += squared_lengths_;
  squared.rowwise() += squared_lengths_.transpose();
  gamma_ = squared.mean() > 0 ? 1 / (bandwidth * squared.mean()) : 1;
  const Matrix identity = Matrix::Identity(squared.rows(), squared.cols());
  inverse_gram_ =
      Matrix((-gamma_ * squared).array().exp().matrix() + ridge * identity).llt().solve(identity);
}

bool TwinGaussianProcess::evaluate(const Vector& weights, double variance, const double* output,
                                   double* value, double* gradient) const {
  const Eigen::Map<const Vector> c(output, outputs_.cols());
  const Vector kernel =
      (gamma_ * ((2 * outputs_ * c - squared_lengths_).array() - c.squaredNorm())).exp();
  const Vector solved = inverse_gram_ * kernel;
  const double own_variance = 1 + ridge_ - kernel.dot(solved);
  if (!(own_variance > 0)) return false;
  *value = -2 * kernel.dot(weights) - variance * std::log(own_variance);
  if (gradient != nullptr) {
    // d kernel_i / dc = 2 gamma kernel_i (c_i - c)
    const Vector pulls =
        4 * gamma_ * kernel.cwiseProduct(variance / own_variance * solved - weights);
    Eigen::Map<Vector>(gradient, c.size()) = outputs_.transpose() * pulls - pulls.sum() * c;
  }
  return true;
}

TwinGaussianProcess::Prediction TwinGaussianProcess::predict(const Vector& weights, double variance,
                                                             Vector start) const {
  static auto* const kMinimize =
      reinterpret_cast<Minimize*>(module_symbol("libwac_ceres.so", "wac_minimize"));
  std::string failure;
  kMinimize([&](const double* output, double* value,
                double* gradient) { return evaluate(weights, variance, output, value, gradient); },
            std::span(start.data(), start.size()), failure);
  return {std::move(start), failure};
}

}  // namespace wac
