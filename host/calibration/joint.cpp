#include "host/calibration/joint.h"

#include "host/calibration/softmax.h"
#include "host/device/operations.h"

namespace wac {
namespace {

// Chosen on random class folds, with equal and with Zipf-distributed class sizes.
constexpr float kAnchorImages = 3;  // that a written classifier is worth
constexpr float kConcentration = 25;
constexpr float kTrustInText = 0.6F;
constexpr float kEvenness = 3;
constexpr float kImagesOfDoubt = 30;  // added to each class, since small batches are often skewed
constexpr float kLastingHandicap = 0.5F;

class JointRefinement {
 public:
  JointRefinement(Backend& backend, View<float> images, In<float> origins, View<float> written)
      : backend_(backend),
        images_(images),
        written_(written),
        per_image_(backend, kPerImage, images.rows, "joint weights"),
        per_class_(backend, kPerClass, written.cols, "joint handicaps"),
        votes_(backend, written.rows, written.cols, "joint votes"),
        logits_(backend, written.rows, written.cols, "joint logits"),
        sums_(backend, std::max(written.rows, written.cols), "joint sums") {
    fill(backend, per_image_.view(), 1);
    fill(backend, per_class_.view(), 0);
    backend.for_each(1, images.rows,
                     JointShares{origins, per_image_.row(kRelated), per_image_.row(kShares)});
  }

  // What the whole batch has in common tells no class from another. Only half of it is removed,
  // because a large class makes up much of the mean. A longer mean than a class could make shows a
  // space that few seen classes have centred, or none: it goes whole, and the rest is scaled up.
  void centre_images() {
    backend_.for_each_team(images_.rows, ScaleToUnitLength<float>{images_});
    const Buffer<float> sum(backend_, images_.cols, "the batch's mean");
    multiply(backend_, per_image_.row_range(kRelated, 1), images_, sum.view());
    const float related = std::max(total_of(kRelated), 1.0F);
    const float squared = (to_host(backend_, sum.view()) / related).squaredNorm();
    const float offset = std::clamp(5 * (squared - 0.35F), 0.0F, 1.0F);
    const float removed = std::lerp(0.5F * related / (related + 50), 1.0F, offset) / related;
    const float factor = 1 / std::sqrt(std::max(1 - offset * squared, 0.01F));
    for_each(backend_, images_,
             Blend<float>{factor, images_, -factor * removed, repeat(sum.view(), images_.rows),
                          images_});
    measure(backend_, images_, sums_.data, per_image_.row(kImageLengths));
  }

  // A class that draws many more images than the others has often taken those of a rival whose
  // description misleads. The handicaps h solve h = kEvenness ln(its images under them / the mean).
  void find_handicaps() {
    Scores handicaps = Scores::Zero(1, written_.cols);
    const View<float> sums = per_class_.row_range(kCentroidLengths, 1);
    for (int round = 0; round < 8; ++round) {
      vote(written_, 1, kHandicaps);
      multiply(backend_, per_image_.row_range(kOnes, 1), votes_, sums);
      const Scores sizes = to_host(backend_, sums).array() + kImagesOfDoubt;
      const Scores wanted = kEvenness * (sizes / sizes.mean()).array().log();
      handicaps += 0.7F / (1 + kEvenness) * (wanted - handicaps);
      upload(backend_, view_of(handicaps), per_class_.row_range(kHandicaps, 1));
    }
  }

  void run_rounds(const Matrix& directions) {
    const auto anchors = to_device<float>(backend_, directions, "joint anchors");
    backend_.for_each_team(anchors.rows, ScaleToUnitLength<float>{anchors});
    const Buffer<float> centroids(backend_, anchors.rows, anchors.cols, "joint centroids");
    vote(written_, 1, kHandicaps);
    scale(backend_, per_class_.row_range(kHandicaps, 1), kTrustInText * kLastingHandicap);
    for (int round = 0; round < kJointRounds; ++round) {
      if (round > 0) vote(logits_, 1, kZeros);
      copy(backend_, anchors.view(), centroids.view());
      multiply_cols(backend_, votes_, images_, centroids.view(), kAnchorImages);
      measure(backend_, centroids, sums_.data, per_class_.row(kCentroidLengths));
      multiply_rows(backend_, images_, centroids, logits_.view());
      for_each(backend_, logits_,
               JointLogits{logits_, votes_, per_image_.row(kImageLengths),
                           per_class_.row(kCentroidLengths), kConcentration, written_, kTrustInText,
                           per_class_.row(kHandicaps)});
    }
  }

  // The refined logits are overconfident. Scales them so that mean confidence rises only by what
  // refinement usually gains in accuracy.
  void temper() {
    const double images = total_of(kShares) + 1e-9;
    const auto confidence = [&](In<float> logits, double factor) {
      vote(logits, static_cast<float>(factor), kZeros);
      return total_of(kLargestVotes) / images;
    };
    const double was = confidence(written_, 1);
    const double target = was + 0.45 * was * (1 - was) * images / (images + 100);
    const auto factor = static_cast<float>(root_by_bisection(
        [&](double tried) { return confidence(logits_, tried) - target; }, 0.01, 2));
    for_each(backend_, written_, Blend<float>{factor, logits_, 0, logits_, written_});
    backend_.for_each_team(written_.rows, LogSoftmax{written_});
  }

 private:
  enum PerImage { kOnes, kRelated, kShares, kImageLengths, kLargestVotes, kPerImage };
  enum PerClass { kZeros, kHandicaps, kCentroidLengths, kPerClass };

  void vote(In<float> logits, float factor, PerClass handicaps) {
    backend_.for_each_team(
        logits.rows, CastVotes{logits, factor, per_class_.row(handicaps), per_image_.row(kShares),
                               votes_, per_image_.row(kLargestVotes)});
  }

  float total_of(PerImage row) {
    backend_.sum_rows(
        1, images_.rows,
        RowProducts<float>{per_image_.row_range(row, 1), per_image_.row_range(kOnes, 1)},
        sums_.data);
    return static_cast<float>(to_vector(backend_, sums_.col_range(0, 1))[0].first);
  }

  Backend& backend_;
  View<float> images_;
  View<float> written_;
  Buffer<float> per_image_;
  Buffer<float> per_class_;
  Buffer<float> votes_;
  Buffer<float> logits_;
  Buffer<Sums> sums_;
};

}  // namespace

void refine_jointly(Backend& backend, View<float> images, const Matrix& directions,
                    In<float> origins, View<float> written) {
  JointRefinement refinement(backend, images, origins, written);
  refinement.centre_images();
  refinement.find_handicaps();
  refinement.run_rounds(directions);
  refinement.temper();
}

}  // namespace wac
