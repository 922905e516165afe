#include "host/methods/matching.h"

#include <numeric>

#include "host/calibration/softmax.h"

namespace wac {
namespace {

// Chosen on class folds of seen birds, with SigLIP.
constexpr double kClassesForHalfExperience = 10;
constexpr double kPhotoTrust = 60;
constexpr double kCautiousPhotoTrust = 14;  // with no calibration
constexpr double kLeastStanding = 0.4;
constexpr double kEvenScore = 0.6;
constexpr double kRemotenessHandicap = 0.2;
// Fewer classes have few lookalikes, and tell less about those than the logits already do.
constexpr Index kClassesToCalibrate = 40;
constexpr double kShotsToCalibrate = 3;
constexpr float kHubSharpness = 100;
// A photo's cosine to the texts of related things.
constexpr double kRelatedCosine = 0.04;

// Where the features of the vectors' own encoder lie in an image's row, and their factor there.
std::pair<Index, double> place_in_row(const ImageMap& map, Index width) {
  Index first = 0;
  for (const FeatureMap& part : map.parts) {
    if (part.input_cols == width) return {first, std::sqrt(std::max(part.weight, 1e-12))};
    first += part.input_cols;
  }
  throw InputError(
      "the classes' embeddings have {} numbers and the images' features {}, so they are not from "
      "one encoder",
      width, map.parts.front().input_cols);
}

}  // namespace

Matching::Matching(const ImageMap& map, const Options& options, AlignedVectors seen, Matrix means)
    : map_(map),
      options_(options),
      seen_(std::move(seen)),
      means_(std::move(means)),
      experience_(means_.rows() < 2 ? 0
                                    : means_.rows() / (means_.rows() + kClassesForHalfExperience)) {
}

void Matching::check(const ImageMap& map, const ImageOptions& options, Index width) {
  if (options.kernel != ImageKernel::kNone || !options.normalizes() || options.pca > 0) {
    throw InputError(
        "matching images with embeddings needs their plain, normalized features; leave out pca, "
        "normalize and image_kernel, or set matching=false");
  }
  place_in_row(map, width);
}

bool Matching::can_be_calibrated(const Vector& shots, const Options& options) {
  return options.tuning.folds > 0 &&
         (shots.array() >= kShotsToCalibrate).count() >= kClassesToCalibrate;
}

Matching Matching::of(const ImageMap& map, const Options& options, const ClassViews& seen,
                      const Learnt& learnt) {
  return {
      map, options, seen.aligned,
      options.descriptions.matches ? learnt.get("means", seen.size(), map.cols() - 1) : Matrix()};
}

Matrix Matching::cosines(const AlignedVectors& classes, std::size_t kind, bool are_seen) const {
  const auto [first, factor] = place_in_row(map_, classes.width());
  Matrix vectors = classes.of_kind[kind].cast<double>() / factor;
  const Vector has_vector = vectors.rowwise().norm().cwiseSign();
  Vector biases = Vector::Constant(vectors.rows(), -kRelatedCosine);
  if (experience_ > 0 && seen_.width() == classes.width()) {
    // A vector near many seen classes' photos attracts images of every kind.
    biases *= 1 - experience_;
    if (!are_seen) {
      const Vector nearness =
          soft_nearest(vectors, means_.middleCols(first, vectors.cols()), kHubSharpness);
      biases.array() -= experience_ * aligned_kinds()[kind]->alignment->hubness *
                        (nearness.array() - kRelatedCosine);
    }
    const Matrix seen = seen_.of_kind[kind].cast<double>();
    vectors.rowwise() -=
        experience_ / factor * seen.colwise().sum() / std::max(seen.rowwise().norm().sum(), 1.0);
  }
  Matrix rows = Matrix::Zero(vectors.rows(), map_.cols());
  rows.middleCols(first, vectors.cols()) = vectors;
  rows.rightCols(1) = biases;
  return has_vector.asDiagonal() * rows;
}

Matrix Matching::trusted(const AlignedVectors& classes, Index count, bool are_seen) const {
  Matrix rows = Matrix::Zero(count, map_.cols());
  for (std::size_t k = 0; k < classes.of_kind.size(); ++k)
    rows += options_.trust.of_aligned[k] * cosines(classes, k, are_seen);
  return rows;
}

Matrix Matching::of_unseen(Matrix regressed, const AlignedVectors& classes) const {
  if (!options_.descriptions.matches) return regressed;
  return experience_ * options_.trust.of_regression * regressed +
         trusted(classes, regressed.rows(), false);
}

Matrix Matching::of_seen(Matrix posterior, const Vector& shots, bool is_calibrated) const {
  if (!options_.descriptions.matches) return posterior;
  // The share of the posterior that rests on the description.
  const RegressionOptions& own = options_.regression;
  const Eigen::ArrayXd reliance =
      own.photo_noise / (own.photo_noise + (1 + own.class_ridge) * shots.array());
  Matrix matched = trusted(seen_, posterior.rows(), true);
  if (is_calibrated) {
    // A class that lies far from the rest scores high on its own photos, and on its relatives' too.
    const Eigen::ArrayXd own_scores =
        posterior.leftCols(means_.cols()).cwiseProduct(means_).rowwise().sum() +
        posterior.rightCols(1);
    posterior.rightCols(1).array() -=
        kEvenScore + kRemotenessHandicap * (1 - reliance) * (own_scores - 1);
    return Vector(kPhotoTrust * (1 - reliance / 2)).asDiagonal() * posterior +
           Vector(reliance).asDiagonal() * matched;
  }
  // Nothing will even out the two sides, so a class starts from the score that it would have with
  // no photos. They take over as they grow in number, and further the less its vectors are trusted.
  const double classes = shots.size();
  if (classes < 2) return matched;
  const auto total = [](const TrustOptions& trust) {
    return std::reduce(trust.of_aligned.begin(), trust.of_aligned.end());
  };
  const double standing =
      std::clamp(1 - experience_ * (1 - total(options_.trust) / total({})), kLeastStanding, 1.0);
  const Eigen::ArrayXd growth = (1 - reliance).sqrt();
  const Eigen::ArrayXd of_photos =
      (1 - growth) * experience_ * options_.trust.of_regression +
      growth * kCautiousPhotoTrust * classes / (classes + 4) / std::pow(standing, 1.5);
  // A class's own photos score about 1 and others 0, so their evidence is even in between.
  posterior.rightCols(1).array() -= kEvenScore * growth;
  return Vector(of_photos).asDiagonal() * posterior +
         Vector(1 - growth * (1 - standing)).asDiagonal() * matched;
}

}  // namespace wac
