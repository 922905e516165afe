#include "host/methods/class_means.h"

#include "host/device/cpu/cholesky.h"
#include "host/device/host_products.h"

namespace wac {
namespace {

Vector inverse_lengths(const Matrix& rows) {
  return rows.rowwise().norm().cwiseMax(1e-15).cwiseInverse();
}

Vector nearness(const Matrix& directions, const Matrix& places, bool are_seen) {
  constexpr float kSharpness = 10;
  return soft_nearest(inverse_lengths(directions).asDiagonal() * directions,
                      inverse_lengths(places).asDiagonal() * places, kSharpness, are_seen);
}

}  // namespace

double shrinkage_ridge(const Moments& moments, double shrinkage) {
  const double spread = trace_of(moments.scatter) / moments.images;
  const double size =
      spread + moments.sums.rowwise().squaredNorm().dot(moments.counts.cwiseMax(1).cwiseInverse()) /
                   moments.counts.sum();
  // With one image per class there is no spread, and the floor leaves plain distances.
  return std::max(shrinkage * spread, 1e-4 * size + 1e-30) / moments.sums.cols();
}

Matrix rows_with_gram(Matrix gram, double rounding) {
  gram.diagonal().array() += rounding * gram.trace() + 1e-300;
  if (!cpu::factorize(view_of(gram))) throw InputError("the classes' means are not finite");
  return gram.triangularView<Eigen::Lower>();
}

ClassMeans::ClassMeans(const Whitening& whitening, const Matrix& means, const Vector& shots)
    : centre(means.colwise().mean()),
      places(whitening.whiten(means.rowwise() - centre.transpose())),
      scorers(means.rows(), means.cols() + 1) {
  // By shots, so that a class's first, noisy photo does not change the scale of all scores.
  const double radius = std::max(places.rowwise().norm().dot(shots) / shots.sum(), 1e-15);
  scorers.leftCols(means.cols()) = whitening.unwhiten_weights(places) / radius;
  scorers.col(means.cols()) = -scorers.leftCols(means.cols()) * centre;
  if (places.rows() < places.cols())
    places = rows_with_gram(product(places, places, Transpose::kYes), 1e-14);
}

// With D the noise, the posterior means are M - D (G + ridge + D)^-1 M.
Matrix seen_classifiers(TrainingSet& seen, const Options& options, const Matrix& places,
                        const Matrix& scorers) {
  // Under matching the description speaks for itself, and need not also blur the photos much.
  constexpr double kBlurUnderMatching = 0.15;
  Options own = options;
  if (options.descriptions.matches) own.regression.photo_noise *= kBlurUnderMatching;
  const Eigen::ArrayXd noise = own.regression.photo_noise / seen.shots.array();
  const Vector weights = seen.kernel(own.class_kernel).scale() * noise;
  const auto posterior = [&](const Matrix& means) -> Matrix {
    return means - weights.asDiagonal() * seen.regression(own).of(means.transpose()).transpose();
  };
  const Matrix directions = posterior(places);
  Matrix classifiers = inverse_lengths(directions).asDiagonal() * posterior(scorers);
  const Eigen::ArrayXd reliance = (noise / (1 + noise + own.regression.class_ridge)).sqrt();
  classifiers.rightCols(1).array() -=
      options.class_means.hubness * reliance * nearness(directions, places, true).array();
  return classifiers;
}

Directions::Directions(Matrix posterior, const Matrix& places, const Options& options)
    : mixtures(std::move(posterior)) {
  const Matrix directions = product(mixtures, places);
  mixtures = inverse_lengths(directions).asDiagonal() * mixtures;
  biases = -options.class_means.hubness * nearness(directions, places, false);
}

Matrix Directions::classifiers(const Matrix& scorers) const {
  Matrix rows = product(mixtures, scorers);
  rows.rightCols(1) += biases;
  return rows;
}

}  // namespace wac
