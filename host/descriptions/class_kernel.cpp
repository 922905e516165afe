#include "host/descriptions/class_kernel.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

namespace wac {

ClassKernel::Centring ClassKernel::Centring::fit(const Matrix& gram) {
  const double spread = gram.diagonal().mean() - gram.mean();
  return {gram.colwise().mean(), spread > 1e-9 * gram.diagonal().mean() ? 1 / spread : 0};
}

Matrix ClassKernel::Centring::apply(Matrix values) const {
  if (means.size() == 0) return values;
  values.rowwise() -= means.transpose();
  values.colwise() -= values.rowwise().mean().eval();
  return factor * values;
}

ClassKernel::ClassKernel(const ClassViews& seen, const Settings& settings)
    : kind_(settings.text("class_kernel")), seen_squared_lengths_(seen.squared_lengths) {
  if (kind_ == "precomputed") {
    gram_ = seen.products;
    return;
  }
  const double squared_distance = 2 * (seen.squared_lengths.mean() - seen.products.mean());
  if (squared_distance > 0) {
    const double scale = kind_ == "rbf" ? squared_distance : std::sqrt(squared_distance);
    gamma_ = 1 / (settings.number("class_bandwidth") * scale);
  }
  if (seen.colour_products.size() > 0) colour_weight_ = settings.number("colour_weight");
  if (settings.flag("class_centring")) {
    centring_ = Centring::fit(uncentred(seen));
    if (colour_weight_ > 0) colour_centring_ = Centring::fit(seen.colour_products);
  }
  gram_ = to_seen(seen);
  gram_.diagonal().array() += settings.number("class_ridge") * gram_.diagonal().mean();
}

Matrix ClassKernel::uncentred(const ClassViews& classes) const {
  if (kind_ == "linear" || kind_ == "precomputed") return classes.products;
  if (kind_ == "cosine") {
    const Matrix lengths =
        (classes.squared_lengths * seen_squared_lengths_.transpose()).cwiseSqrt();
    return (lengths.array() > 0).select(classes.products.cwiseQuotient(lengths), 0);
  }
  Matrix squared = -2 * classes.products;
  squared.colwise() += classes.squared_lengths;
  squared.rowwise() += seen_squared_lengths_.transpose();
  squared = squared.cwiseMax(0);
  if (kind_ == "exponential") squared = squared.cwiseSqrt();
  return (-gamma_ * squared).array().exp();
}

Matrix ClassKernel::to_seen(const ClassViews& classes) const {
  Matrix values = centring_.apply(uncentred(classes));
  if (colour_weight_ == 0) return values;
  return (values + colour_weight_ * colour_centring_.apply(classes.colour_products)) /
         (1 + colour_weight_);
}

Matrix ClassKernel::mixtures(const ClassViews& classes, double ridge) const {
  // Centring makes G singular, so there is always a trace of a ridge.
  Matrix regularized = gram_;
  regularized.diagonal().array() +=
      std::max(ridge, 1e-8) * std::max(gram_.diagonal().mean(), 1e-30);
  const Matrix targets = to_seen(classes).transpose();
  const Eigen::LLT<Matrix> cholesky(regularized);
  // A precomputed kernel need not be positive definite.
  if (cholesky.info() != Eigen::Success)
    return regularized.partialPivLu().solve(targets).transpose();
  return cholesky.solve(targets).transpose();
}

std::string ClassKernel::fingerprint(const Settings& settings) {
  return settings.describe(
      {"class_kernel", "class_bandwidth", "class_centring", "class_ridge", "colour_weight"});
}

}  // namespace wac
