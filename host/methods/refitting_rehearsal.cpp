#include "host/methods/refitting_rehearsal.h"

#include "host/core/indices.h"
#include "host/images/sampling.h"
#include "host/solvers/bregman.h"

namespace wac {
namespace {

constexpr Index kRehearsedImages = 8000;
constexpr Index kRehearsedImagesPerClass = 10;

class RefittingRehearsal final : public Rehearsal {
 public:
  RefittingRehearsal(const Context& context, const Method& method, const Options& options,
                     const SeenClasses& seen, const Exemplars& exemplars, const Job& job)
      : context_(context),
        method_(method),
        seen_(seen),
        exemplars_(exemplars),
        job_(job),
        budget_(Budget::find(context, seen.images)) {
    const Index classes = seen.views.size();
    const std::vector<Index> leaders = seen.shots.leaders();
    job_.ranks = 1;
    job_.images = std::min(std::ssize(leaders),
                           std::max(kRehearsedImages, kRehearsedImagesPerClass * classes));
    job_.images = images_that_fit_whole(job_, budget_);
    sample_ = pick(leaders, sample_rows(pick(seen.labels, leaders), job_.images, context.run.seed));
    const Index folds = std::min(options.tuning.folds, classes / 2);
    if (folds >= 2) folds_ = class_folds(classes, folds, context.run.seed);
  }

  Index rounds() const override { return std::ssize(folds_); }

  std::vector<FoldScores> try_round(Index round, const Options& options) override {
    const ClassFold& fold = folds_[round];
    if (!trial_ || trial_->key != std::tuple(round, options.images)) start_round(round, options);
    const Learnt learnt = method_.fit(*trial_->set, options).learnt;
    const RawScorer written(
        *trial_->images, method_, options, learnt,
        method_.write(*trial_->set, options, learnt, seen_.views.select(fold.held_out, fold.kept)));
    return {{{written.scores(*trial_->held_out), trial_->held_out->labels()},
             trial_->negatives ? written.scores(*trial_->negatives) : Scores()}};
  }

  Scorer survey(const Vector& shots, const std::vector<Index>& written,
                const Options& options) override {
    const std::vector<Index> seen = indices_where(shots.size(), shots);
    std::vector<Index> rows;
    for (const Index c : seen)
      std::copy_n(seen_.shots.rows[c].begin() + held_out(c), Index(shots(c)),
                  std::back_inserter(rows));
    std::ranges::sort(rows);
    start_trial(seen, rows, options);
    Fit fit = method_.fit(*trial_->set, options);
    Matrix classifiers(seen.size() + written.size(), fit.seen_classifiers.cols());
    classifiers.topRows(std::ssize(seen)) = fit.seen_classifiers;
    if (!written.empty()) {
      classifiers.bottomRows(std::ssize(written)) =
          method_.write(*trial_->set, options, fit.learnt, seen_.views.select(written, seen));
    }
    return [this, &options, classifiers, learnt = std::move(fit.learnt)](const Images& images) {
      return RawScorer(*trial_->images, method_, options, learnt, classifiers)
          .scores(*trial_->images->alongside(images, {}, {}));
    };
  }

  Vector shots_available() const override {
    Vector sampled = Vector::Zero(seen_.views.size());
    for (const Index row : sample_) ++sampled(seen_.labels[row]);
    return Vector::NullaryExpr(sampled.size(), [&](Index c) {
      return std::min<double>(sampled(c), std::ssize(seen_.shots.rows[c]) - held_out(c));
    });
  }

  Index surveys() const override { return 2; }

 private:
  // One fold's images, mapped once for all the settings tried on it.
  struct Trial {
    std::unique_ptr<ImageSpace> images;
    std::optional<TrainingSet> set;
    std::tuple<Index, ImageOptions> key{-1, {}};
    std::unique_ptr<ImageSpace> held_out;
    std::unique_ptr<ImageSpace> negatives;
  };

  Index held_out(Index c) const { return std::ranges::count(exemplars_.held_out_labels, c); }

  void start_trial(const std::vector<Index>& classes, const std::vector<Index>& rows,
                   const Options& options) {
    trial_ = std::make_unique<Trial>();
    const Labels labels = images_of(classes, pick(seen_.labels, rows)).labels;
    Job job = job_;
    job.images = std::ssize(rows);
    trial_->images = ImageSpace::fit(context_, seen_.images.select(rows), labels, options.images,
                                     plan_training(job, budget_));
    Vector shots = Vector::Zero(std::ssize(classes));
    for (const std::int32_t c : labels) ++shots(c);
    trial_->set.emplace(
        TrainingSet{context_, *trial_->images, seen_.views.select(classes, classes), shots});
  }

  void start_round(Index round, const Options& options) {
    const Labels labels = pick(seen_.labels, sample_);
    const ClassImages kept = images_of(folds_[round].kept, labels);
    const std::vector<Index> rows = pick(sample_, kept.rows);
    // AUC needs images of the kept classes that were not trained on.
    const bool wants_auc = options.tuning.goal == TuningOptions::Goal::kAuc;
    const std::vector<Index> negatives =
        pick(rows, every_nth_of_class(kept.labels, 5, wants_auc ? job_.images : 0));
    std::vector<Index> training;
    std::ranges::set_difference(rows, negatives, std::back_inserter(training));
    start_trial(folds_[round].kept, training, options);

    const ClassImages written = images_of(folds_[round].held_out, labels);
    trial_->key = {round, options.images};
    trial_->held_out = trial_->images->alongside(seen_.images.select(pick(sample_, written.rows)),
                                                 written.labels, {});
    if (!negatives.empty())
      trial_->negatives = trial_->images->alongside(seen_.images.select(negatives), {}, {});
  }

  Context context_;
  const Method& method_;
  const SeenClasses& seen_;
  const Exemplars& exemplars_;
  Job job_;
  Budget budget_;
  std::vector<Index> sample_;  // ascending
  std::vector<ClassFold> folds_;
  std::unique_ptr<Trial> trial_;
};

}  // namespace

std::unique_ptr<Rehearsal> rehearse_by_refitting(const Context& context, const Method& method,
                                                 const Options& options, const SeenClasses& seen,
                                                 const Exemplars& exemplars, const Job& job) {
  // Of the final fit, so that no time goes on rehearsing one that will be refused.
  if (method.steps.transfer && options.solver.transfer == SolverOptions::Transfer::kBregman) {
    const Index basis = plan_training(job, Budget::find(context, seen.images)).basis_size;
    require_small_for_bregman(job.images, job.seen_classes,
                              job.kernel == ImageKernel::kNone ? job.prepared_cols : basis);
  }
  return std::make_unique<RefittingRehearsal>(context, method, options, seen, exemplars, job);
}

}  // namespace wac
