#include "host/model/forecast.h"

#include <random>

namespace wac {
namespace {

// Samples that bound the cost: of the classes judged, of their rivals, and of the seen classes.
constexpr Index kJudgedClasses = 256;
constexpr Index kRivalClasses = 2048;
constexpr Index kSeenClasses = 512;
// `auto`'s usual regression. It is not the tuned one, so that one prior on sharpness serves all.
constexpr double kRidge = 0.2;
constexpr double kPhotoNoise = 8;
// The process trusts a class with no close relative too much. Its distances are scaled by this
// power of its kernel to the nearest seen class, which removes the bias on new families.
constexpr double kNearnessPower = 0.25;

std::vector<Index> sample_of(std::vector<Index> classes, Index most) {
  std::ranges::sort(classes);
  std::ranges::shuffle(classes, std::mt19937_64());
  classes.resize(std::min(most, std::ssize(classes)));
  return classes;
}

// Between the trusted sums of the classes' aligned vectors.
MatrixOf<float> matched_distances(const AlignedVectors& classes, const TrustOptions& trust) {
  const MatrixOf<float> sums = classes.directions(trust.of_aligned);
  MatrixOf<float> cosines = sums.topRows(std::min(kJudgedClasses, sums.rows())) * sums.transpose();
  cosines.diagonal().setOnes();
  return (2 - 2 * cosines.array()).max(0).sqrt();
}

// Classes unlike any seen one all get about the same prediction, so they lie close together.
MatrixOf<float> predicted_distances(const ClassViews& seen, const Vector& shots,
                                    const ClassViews& classes, const Options& options) {
  if (!classes.aligned.empty()) return matched_distances(classes.aligned, options.trust);
  const ClassKernel kernel(seen, options.class_kernel);
  const Matrix to_seen = kernel.to_seen(classes) / kernel.scale();
  const Matrix mixtures =
      ClassRegression(kernel, kRidge + kPhotoNoise / shots.array()).of(kernel.scale() * to_seen);
  const Vector squared_lengths = mixtures.cwiseProduct(to_seen).rowwise().sum();
  const Index judged = std::min(kJudgedClasses, classes.size());
  Matrix squared = -2 * mixtures.topRows(judged) * to_seen.transpose();
  squared.colwise() += squared_lengths.head(judged);
  squared.rowwise() += squared_lengths.transpose();
  squared.diagonal().setZero();
  const Vector trust = to_seen.topRows(judged).rowwise().maxCoeff().array().pow(kNearnessPower);
  // A precomputed kernel need not be positive definite, nor positive.
  return (trust.asDiagonal() * squared.cwiseSqrt()).cast<float>().unaryExpr([](float x) {
    return std::isfinite(x) ? x : 0.0F;
  });
}

// The range widens as the question departs from what the surveys and the separations model.
Range range_for(const Model& model, const Separations& separations) {
  // Methods other than `auto` do better than predicted on scattered classes and worse on families.
  constexpr double kMismatchOfAuto = 0.08, kMismatchOfOthers = 0.2;
  // A sharpness carries over to this many times more or fewer rivals than a survey had.
  constexpr double kRivalFactor = 8, kMismatchPerLogFactor = 0.05;
  // With many classes on both sides, a little certainty is traded for a range of 20 points as
  // printed, which holds about 85% of the time. One that was far wider stays wider.
  constexpr Index kManySeen = 40, kManyWritten = 20;
  constexpr double kUsefulWidth = 0.19, kLargestCut = 0.14;

  // A survey writes a quarter of the seen classes. With few, the prior stands in for it.
  const double surveyed = std::max(model.seen_count(), kManySeen) / 4.0;
  const double log_factor = std::abs(std::log(separations.classes / surveyed));
  const bool is_auto = model.method->name == "auto", is_far = log_factor > std::log(kRivalFactor);
  const Range range =
      expected_accuracy(separations, *model.sharpness,
                        std::hypot(is_auto ? kMismatchOfAuto : kMismatchOfOthers,
                                   is_far ? kMismatchPerLogFactor * log_factor : 0));
  if (!is_auto || is_far || model.seen_count() < kManySeen || separations.classes < kManyWritten)
    return range;
  const double cut = std::clamp(range.high - range.low - kUsefulWidth, 0.0, kLargestCut);
  return {range.low + cut / 2, range.high - cut / 2};
}

// A new text loses the terms that no seen text has before it is scaled to unit length. A survey's
// texts have kept theirs, and would seem less like the seen ones than new texts do.
void drop_own_terms(ClassViews& views, const ClassEncoder& encoder,
                    const std::vector<Index>& classes, const Vector& shots) {
  for (std::size_t k = 0; k < views.kinds.size(); ++k) {
    if (views.kinds[k].kind->form != DescriptionKind::Form::kSparse) continue;
    const SparseRows& terms = encoder.kinds[k].seen;
    const Vector is_known = (terms.cwiseAbs().transpose() * shots).cwiseSign();
    for (Index i = 0; i < views.size(); ++i) {
      const auto own = terms.row(classes[i]);
      if (const double known = own.cwiseAbs2().dot(is_known); known > 0)
        views.kinds[k].kept_products.row(i) *= std::sqrt(own.squaredNorm() / known);
    }
  }
}

}  // namespace

Separations predict_separations(const Model& model, const ClassViews& seen, const Vector& shots,
                                const std::vector<Index>& text_only) {
  if (text_only.size() < 2) return {};
  const std::vector<Index> kept = sample_of(indices_where(seen.size(), shots), kSeenClasses);
  const std::vector<Index> rivals = sample_of(text_only, kRivalClasses);
  ClassViews written = seen.select(rivals, kept);
  drop_own_terms(written, model.descriptions, rivals, shots);
  return {predicted_distances(seen.select(kept, kept), shots(kept), written, model.options),
          std::ssize(text_only)};
}

std::optional<Range> expected_accuracy(const Model& model, const std::vector<Index>& classes) {
  if (!model.sharpness || classes.size() < 2) return std::nullopt;
  const std::vector<Index> kept = sample_of(model.seen(), kSeenClasses);
  const auto views_of = [&](const std::vector<Index>& some) {
    return model.descriptions.encode(model.described(some), model.options.descriptions)
        .views.select(index_range(0, std::ssize(some)), kept);
  };
  const ClassViews seen = [&] {
    try {
      // Encoding a sample afresh spares comparing all seen classes with each other.
      if (model.seen_count() > kSeenClasses) return views_of(kept);
    } catch (const InputError&) {
      // A kind of description that only one seen class has was not fitted, and cannot be encoded.
    }
    return model.seen_views().select(kept, kept);
  }();
  const Separations separations{
      predicted_distances(seen, model.shots()(kept), views_of(sample_of(classes, kRivalClasses)),
                          model.options),
      std::ssize(classes)};
  return range_for(model, separations);
}

std::string describe_expected_accuracy(const Model& model) {
  const std::vector<Index> classes = model.unseen();
  if (classes.size() < 2) return "";
  const std::string among =
      fmt::format("top-1 accuracy among the {} text-only classes (chance is {:.2g}%)",
                  classes.size(), 100.0 / classes.size());
  const auto range = expected_accuracy(model, classes);
  return range ? fmt::format("Expect {:.0f}% to {:.0f}% {}", std::floor(100 * range->low),
                             std::ceil(100 * range->high), among)
               : "There is too little to tell the " + among;
}

}  // namespace wac
