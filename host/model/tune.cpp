#include "host/model/tune.h"

#include "host/core/indices.h"
#include "host/images/fit_map.h"
#include "host/images/sampling.h"
#include "host/methods/roc.h"
#include "host/model/score.h"

namespace wac {
namespace {

constexpr Index kTuningImages = 8000;
constexpr Index kTuningImagesPerClass = 10;

// Only lets the work be interrupted: the solves inside tuning are too many to report.
class TuningMonitor final : public Monitor {
 public:
  TuningMonitor(Monitor& outer, Index total) : outer_(outer), total_(total) {}
  void progress(std::string_view /*task*/, double /*done*/, double /*total*/) override {
    outer_.progress("Tuning", done, total_);
  }
  Index done = 0;

 private:
  Monitor& outer_;
  Index total_;
};

struct Merit {
  AccuracyCurve accuracy;
  double auc = 0;  // summed over the held-out classes

  void add(const Merit& other) {
    std::ranges::transform(accuracy.sums, other.accuracy.sums, accuracy.sums.begin(), std::plus());
    auc += other.auc;
  }
};

double summed_auc(const Scores& positives, const Labels& labels, const Scores& negatives) {
  double total = 0;
  for (Index c = 0; c < positives.cols(); ++c) {
    const Eigen::VectorXf own = positives(images_of({c}, labels).rows, c);
    RocCounter counter({own.begin(), own.end()});
    for (const float score : negatives.col(c)) counter.add_negative(score);
    total += counter.area();
  }
  return total;
}

// One fold's images, mapped once for all the settings tried on it.
class Trial {
 public:
  Trial(const Context& context, const Settings& settings, const SeenClasses& seen,
        const ClassFold& fold, Job job)
      : new_classes_(seen.views.select(fold.held_out, fold.kept)) {
    const ClassImages kept = images_of(fold.kept, seen.labels);
    const Images kept_images = seen.images.select(kept.rows);
    // AUC needs images of the kept classes that were not trained on.
    const std::vector<Index> negatives =
        every_nth_of_class(kept.labels, 5, settings.text("tune_for") == "auc" ? job.images : 0);
    const std::vector<Index> training = indices_where(
        kept_images.rows(), [&](Index i) { return !std::ranges::binary_search(negatives, i); });
    job.images = std::ssize(training);
    training_ = make_image_space(context, kept_images.select(training), pick(kept.labels, training),
                                 settings, plan_training(job, context.budget(seen.images)));
    const ClassImages held_out = images_of(fold.held_out, seen.labels);
    held_out_ = training_->alongside(seen.images.select(held_out.rows), held_out.labels, {});
    if (!negatives.empty())
      negatives_ = training_->alongside(kept_images.select(negatives), {}, {});
    lesson_.emplace(Lesson{context.place, *training_, seen.views.select(fold.kept, fold.kept)});
  }

  void run(const Method& method, const Settings& settings, Merit& merit) {
    const Learnt learnt = method.fit(*lesson_, settings).learnt;
    const Matrix classifiers = method.write(*lesson_, settings, learnt, new_classes_);
    const auto score = [&](ImageSpace& images) {
      Scores scores(images.images().rows(), classifiers.rows());
      apply_classifiers(images, method, settings, learnt, classifiers, into(scores));
      return scores;
    };
    const Scores scores = score(*held_out_);
    merit.accuracy.add(scores, held_out_->labels());
    if (negatives_) merit.auc = summed_auc(scores, held_out_->labels(), score(*negatives_));
  }

 private:
  ClassViews new_classes_;
  std::unique_ptr<ImageSpace> training_;
  std::unique_ptr<ImageSpace> held_out_;
  std::unique_ptr<ImageSpace> negatives_;
  std::optional<Lesson> lesson_;
};

}  // namespace

std::unique_ptr<ImageSpace> make_image_space(const Context& context, const Images& images,
                                             const Labels& labels, const Settings& settings,
                                             const MemoryPlan& plan) {
  const ImageMap map =
      fit_image_map(context.place, images, labels, settings, plan.basis_size, context.seed);
  const auto role =
      plan.basis_size == images.rows() ? ImageSpace::Role::kBasis : ImageSpace::Role::kOther;
  return ImageSpace::make(context.place, map, images, labels, plan.layout, role);
}

Tuning tune(const Context& context, const Method& method, const Settings& settings,
            const Grid& grid, const SeenClasses& all_seen, const Job& whole_job, Sharing sharing) {
  const Index classes = all_seen.views.size();
  const Index fold_count = std::min(settings.count("tuning_folds"), classes / 2);
  if (grid.empty() || fold_count < 2) return {};
  const std::vector<ClassFold> folds = class_folds(classes, fold_count, context.seed);
  const std::vector<Settings> candidates = combinations(grid);

  Job job = whole_job;
  job.ranks = 1;
  job.images = std::min(job.images, std::max(kTuningImages, kTuningImagesPerClass * classes));
  job.images = images_that_fit_whole(job, context.budget(all_seen.images));
  const std::vector<Index> rows = sample_rows(all_seen.labels, job.images, context.seed);
  const SeenClasses seen{all_seen.images.select(rows), pick(all_seen.labels, rows), all_seen.views};

  Ranks& ranks = context.place.ranks;
  TuningMonitor monitor(context.place.monitor,
                        divide_up(fold_count, ranks.count()) * std::ssize(candidates));
  const Context alone{
      {context.place.backend, monitor}, context.memory, context.seed, context.held_bytes};
  const Merit nothing{AccuracyCurve::up_to(classes / fold_count)};
  std::vector<Merit> merits(candidates.size(), nothing);
  Index folds_done = 0;
  const auto state = [&](Archive& archive) {
    archive.value(folds_done);
    for (Merit& merit : merits) {
      archive.values(merit.accuracy.sums);
      archive.value(merit.auc);
    }
  };
  context.place.checkpoint.restore("Tuning", state);
  while (folds_done < fold_count) {
    std::vector<Merit> round(candidates.size(), nothing);
    std::optional<Trial> trial;
    const Index fold = folds_done + ranks.rank();
    for (std::size_t i = 0; fold < fold_count && i < candidates.size(); ++i) {
      monitor.done = folds_done / ranks.count() * std::ssize(candidates) + i;
      if (!trial || sharing == Sharing::kSeparateFits)
        trial.emplace(alone, settings, seen, folds[fold], job);
      trial->run(method, settings.with(candidates[i]), round[i]);
    }
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      ranks.sum(round[i].accuracy.sums);
      ranks.sum(std::span(&round[i].auc, 1));
      merits[i].add(round[i]);
    }
    folds_done += ranks.count();
    context.place.checkpoint.offer("Tuning", state);
  }
  const auto best = std::ranges::max_element(
      merits, {}, [](const Merit& m) { return std::pair(m.auc, m.accuracy.area()); });
  return {candidates[best - merits.begin()], best->accuracy};
}

}  // namespace wac
