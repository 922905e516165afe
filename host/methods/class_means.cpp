#include "host/methods/class_means.h"

#include <Eigen/Cholesky>

#include "host/calibration/softmax.h"

namespace wac {

ClassMeans::ClassMeans(const Moments& moments, double shrinkage) {
  const Matrix means = moments.means();
  const Index cols = means.cols();
  centre = means.colwise().mean();
  factor = (moments.second - moments.sums.transpose() * means) / moments.counts.sum();
  // With one image per class there is no spread, and the floor leaves plain distances.
  const double floor = 1e-4 * moments.second.trace() / moments.counts.sum() + 1e-30;
  factor.diagonal().array() += std::max(shrinkage * factor.trace(), floor) / cols;
  const Eigen::LLT<Eigen::Ref<Matrix>> cholesky(factor);

  const Matrix whitened =
      cholesky.matrixL().solve((means.rowwise() - centre.transpose()).transpose());
  gram = whitened.transpose() * whitened;
  const double radius = std::max(gram.diagonal().cwiseSqrt().mean(), 1e-15);
  scorers.resize(means.rows(), cols + 1);
  scorers.leftCols(cols) = cholesky.matrixU().solve(whitened).transpose() / radius;
  scorers.col(cols) = -scorers.leftCols(cols) * centre;
  factor.triangularView<Eigen::StrictlyUpper>().setZero();
}

WrittenMeans::WrittenMeans(Matrix predicted_mixtures, const Matrix& gram, double hubness)
    : mixtures(std::move(predicted_mixtures)) {
  const auto inverse_root = [](const Vector& squared) -> Vector {
    return squared.cwiseMax(1e-30).cwiseSqrt().cwiseInverse();
  };
  const Matrix products = mixtures * gram;
  const Vector scales = inverse_root(products.cwiseProduct(mixtures).rowwise().sum());
  mixtures = scales.asDiagonal() * mixtures;

  // A soft maximum of the cosines to the seen classes.
  constexpr float kSharpness = 10;
  const Scores cosines =
      (scales.asDiagonal() * products * inverse_root(gram.diagonal()).asDiagonal()).cast<float>();
  biases = -hubness / kSharpness *
           (log_sum_exp(cosines, kSharpness).cast<double>().array() - std::log(gram.rows()));
}

}  // namespace wac
