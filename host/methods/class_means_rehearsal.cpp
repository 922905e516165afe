// `auto` rehearses with no photos but its exemplars. One whitening, fitted without the held-out
// ones, serves all folds, and a written classifier is a mixture of seen ones, so after one product
// all of tuning is class-sized.
#include "host/core/indices.h"
#include "host/images/sampling.h"
#include "host/methods/class_means.h"
#include "host/methods/matching.h"
#include "host/methods/trust.h"

namespace wac {
namespace {

// Few classes are shuffled into folds several times, to make up this many written ones.
constexpr Index kWrittenClassesWanted = 450;
constexpr Index kMostTestedAtOnce = 256;
// A few settings need no more classes than these, and one survey of more tells enough.
constexpr Index kMostTunedOn = 512;
constexpr Index kSmallScatter = 1 << 22;

class ClassMeansRehearsal final : public Rehearsal {
 public:
  ClassMeansRehearsal(TrainingSet& set, const Options& options, const Exemplars& exemplars)
      : set_(set),
        exemplars_(exemplars),
        kept_(set.moments().without(
            set.images.alongside(exemplars.held_out, exemplars.held_out_labels, {.cached_rows = 0})
                ->moments(set.classes.size(), set.moments().scatter.cols()))),
        means_(kept_.means()) {
    taking_part_ = indices_where(set.classes.size(), [&](Index c) {
      return kept_.counts(c) > 0 && set.classes.is_described(c);
    });
    taking_part_ = pick(
        taking_part_, sample_rows(Labels(taking_part_.size()), kMostTunedOn, set.context.run.seed));
    views_ = set.classes.select(taking_part_, taking_part_);
    for (ClassViews::ByKind& view : views_.kinds) view.vectors = {};  // slow to select from
    const ClassImages own = images_of(taking_part_, exemplars.held_out_labels);
    held_out_ = set.images.alongside(exemplars.held_out.select(own.rows), own.labels, {});

    const Index classes = std::ssize(taking_part_);
    const Index folds = std::min(options.tuning.folds, classes / 2);
    if (folds < 2) return;
    shuffles_ = std::clamp<Index>(divide_up(kWrittenClassesWanted, classes), 1, 3);
    for (Index shuffle = 0; shuffle < shuffles_; ++shuffle) {
      std::ranges::copy(class_folds(classes, folds, set.context.run.seed + shuffle),
                        std::back_inserter(folds_));
    }
  }

  Index rounds() const override { return folds_.empty() ? 0 : 1; }

  std::vector<FoldScores> try_round(Index /*round*/, const Options& options) override {
    const Space& space = space_for(options);
    const std::vector<Matrix>& mixtures = mixtures_for(options);
    std::vector<FoldScores> folds(folds_.size());
    parallel_for(std::ssize(folds_), [&](Index f) {
      const std::vector<Index>& columns = folds_[f].kept;
      const Directions directions(mixtures[f], space.places(columns, Eigen::all), options);
      ClassImages images = images_of(folds_[f].held_out, held_out_->labels());
      Scores scores = Scores(space.scores(images.rows, columns)) *
                      Scores(directions.mixtures.cast<float>()).transpose();
      scores.rowwise() += directions.biases.cast<float>().transpose();
      folds[f] = {{std::move(scores), std::move(images.labels)}};
    });
    return folds;
  }

  Settings learn(const Options& options, const Settings& fixed) override {
    const AlignedVectors& aligned = set_.classes.aligned;
    if (aligned.empty()) return {};
    std::vector<SourceScores> groups;
    const auto add_group = [&](const Matching& matching, const std::vector<Index>& classes,
                               const Scores& rows, Labels labels, Scores regressed) {
      SourceScores& group =
          groups.emplace_back(SourceScores{{std::move(regressed)}, std::move(labels)});
      const AlignedVectors vectors = aligned.select(classes);
      for (std::size_t k = 0; k < aligned.of_kind.size(); ++k)
        group.of_source.emplace_back(
            rows * Scores(matching.cosines(vectors, k).cast<float>()).transpose());
    };

    if (!folds_.empty() && !held_out_->labels().empty()) {
      const Scores rows = held_out_->rows().cast<float>();
      for (FoldScores& regressed : try_round(0, options)) {
        const std::vector<Index> kept = pick(taking_part_, folds_[groups.size()].kept);
        const std::vector<Index>& written = folds_[groups.size()].held_out;
        const Matching matching(set_.images.map(), options, aligned.select(kept),
                                means_(kept, Eigen::all));
        add_group(matching, pick(taking_part_, written),
                  rows(images_of(written, held_out_->labels()).rows, Eigen::all),
                  std::move(regressed.labels),
                  static_cast<float>(matching.experience()) * regressed.scores);
        groups.back().weight = 1.0 / shuffles_;
      }
    }
    // Folds of few classes or photos say little. But the vectors were fitted to no photo, so all
    // of the classes can test them at once.
    if (!Matching::can_be_calibrated(set_.shots, options)) {
      const std::vector<Index> classes =
          index_range(0, std::min(set_.classes.size(), kMostTestedAtOnce));
      ClassImages own = images_of(classes, exemplars_.spare_labels);
      if (!own.rows.empty()) {
        add_group({set_.images.map(), options, {}, {}}, classes, spare_rows(own.rows).cast<float>(),
                  std::move(own.labels), Scores::Zero(std::ssize(own.rows), std::ssize(classes)));
      }
    }
    return groups.empty() ? Settings() : fit_trust(groups, options.trust, fixed);
  }

  Scorer survey(const Vector& shots, const std::vector<Index>& written,
                const Options& options) override {
    const std::vector<Index> seen = indices_where(shots.size(), shots);
    Matrix rows = means_of(shots)(seen, Eigen::all);
    const ClassMeans means(whitening(options), rows, shots(seen));
    TrainingSet part{set_.context, set_.images, set_.classes.select(seen, seen), shots(seen)};
    const Matching matching(set_.images.map(), options, part.classes.aligned, std::move(rows));
    const ClassViews others = set_.classes.select(written, seen);
    Matrix classifiers(seen.size() + written.size(), means.scorers.cols());
    classifiers.topRows(std::ssize(seen)) =
        matching.of_seen(seen_classifiers(part, options, means.places, means.scorers), part.shots,
                         Matching::can_be_calibrated(set_.shots, options));
    classifiers.bottomRows(std::ssize(written)) =
        matching.of_unseen(Directions(part.mixtures(options, others), means.places, options)
                               .classifiers(means.scorers),
                           others.aligned);
    return [this, classifiers = std::move(classifiers)](const Images& images) {
      return set_.images.alongside(images, {}, {})->scores(classifiers);
    };
  }

  Vector shots_available() const override { return kept_.counts; }
  Index surveys() const override {
    return std::clamp<Index>(4 * kMostTunedOn / means_.rows(), 1, 4);
  }

 private:
  struct Space {
    Matrix places;
    Scores scores;  // of the held-out images, by the classes' scorers
  };

  const Space& space_for(const Options& options) {
    return cache_.get(options.class_means.shrinkage, [&] {
      const ClassMeans means(whitening(options), means_(taking_part_, Eigen::all),
                             kept_.counts(taking_part_));
      return Space{means.places, held_out_->scores(means.scorers)};
    });
  }

  // Per fold. Most settings leave them as they are.
  const std::vector<Matrix>& mixtures_for(const Options& options) {
    const RegressionOptions& own = options.regression;
    return cache_.get(std::tuple(options.class_kernel, own.class_ridge, own.photo_noise), [&] {
      std::vector<Matrix> mixtures(folds_.size());
      parallel_for(std::ssize(folds_), [&](Index f) {
        const auto& [kept, written] = folds_[f];
        const ClassKernel kernel(views_.select(kept, kept), options.class_kernel);
        mixtures[f] = ClassRegression(kernel, own.ridges(kept_.counts(pick(taking_part_, kept))))
                          .of(kernel.to_seen(views_.select(written, kept)));
      });
      return mixtures;
    });
  }

  const Whitening& whitening(const Options& options) {
    const auto make = [&] {
      return Whitening(set_.context.backend, kept_.scatter, kept_.images,
                       shrinkage_ridge(kept_, options.class_means.shrinkage),
                       options.images.is_double());
    };
    return cache_.get(options.class_means.shrinkage, make, kept_.scatter.size() > kSmallScatter);
  }

  Matrix spare_rows(const std::vector<Index>& rows) {
    return set_.images.alongside(exemplars_.spare.select(rows), {}, {.cached_rows = 0})->rows();
  }

  // A class that is given fewer shots than it has takes them from its spare exemplars.
  Matrix means_of(const Vector& shots) {
    const Labels& labels = exemplars_.spare_labels;
    Vector taken = Vector::Zero(shots.size());
    const std::vector<Index> rows = indices_where(std::ssize(labels), [&](Index i) {
      return shots(labels[i]) < kept_.counts(labels[i]) && taken(labels[i])++ < shots(labels[i]);
    });
    const Matrix spare = spare_rows(rows);
    Matrix means = means_;
    taken.setZero();
    for (Index i = 0; i < spare.rows(); ++i) {
      const Index c = labels[rows[i]];
      means.row(c) += (spare.row(i).head(means.cols()) - means.row(c)) / ++taken(c);
    }
    return means;
  }

  TrainingSet& set_;
  const Exemplars& exemplars_;
  Moments kept_;
  Matrix means_;
  // The classes that tuning uses. The folds, the views and the images' labels count among these.
  std::vector<Index> taking_part_;
  ClassViews views_;
  std::unique_ptr<ImageSpace> held_out_;
  std::vector<ClassFold> folds_;
  Index shuffles_ = 0;
  FitCache cache_;
};

}  // namespace

std::unique_ptr<Rehearsal> rehearse_class_means(TrainingSet& set, const Options& options,
                                                const Exemplars& exemplars) {
  return std::make_unique<ClassMeansRehearsal>(set, options, exemplars);
}

}  // namespace wac
