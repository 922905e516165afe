#include "host/model/derive.h"

#include "host/model/forecast.h"
#include "host/model/rehearse.h"

namespace wac {
namespace {

void report_solves(Monitor& monitor, const SolverLog& log) {
  for (const auto& [name, summary] : log.transfers) {
    const std::string line =
        fmt::format("{}: {} ({} steps, F = {:.8g})", name, describe(summary.reason),
                    summary.steps(), summary.objective());
    summary.converged() ? monitor.note(line) : monitor.warn(line);
  }
  const auto unsolved = std::ranges::count_if(
      log.svms, [](const QpOutcome& o) { return o.status != QpStatus::kSolved; });
  if (unsolved > 0)
    monitor.warn(fmt::format("{} of the seen classes' SVMs did not converge; try a lower svm_cost",
                             unsolved));
}

// So that tuning again does not depend on the order of the edits.
void forget_tuning(Model& model) {
  const Settings usual = Options().with(model.method->usual).settings();
  for (const auto& entry : model.tuned.values())
    model.options = model.options.with({{entry.first, usual.values().at(entry.first)}});
  model.tuned = {};
}

}  // namespace

void fit_classifiers(TrainingSet& set, Model& model, const EncodedClasses& unseen) {
  Fit fit = model.method->fit(set, model.options);
  model.learnt.clear();
  for (auto& [name, values] : fit.learnt) model.learnt[name] = model.as_stored(std::move(values));
  model.classifiers = model.as_stored(std::move(fit.seen_classifiers));
  model.transfers = set.log.transfers;
  report_solves(set.context.monitor, set.log);
  write_classifiers(set, model, model.unseen(), unseen);
  model.novelty = fit_novelty(model);
}

void write_classifiers(TrainingSet& set, Model& model, const std::vector<Index>& classes,
                       const EncodedClasses& encoded) {
  if (classes.empty()) return;
  const Matrix rows =
      model.as_stored(model.method->write(set, model.options, model.learnt, encoded.views));
  if (rows.cols() != model.classifiers.cols())
    throw InputError("the model is damaged: its classifiers have the wrong shape");
  model.classifiers.conservativeResize(model.size(), Eigen::NoChange);
  model.classifiers(classes, Eigen::all) = rows;

  for (std::size_t i = 0; i < classes.size(); ++i) {
    ClassRecord& record = model.classes[classes[i]];
    record.doubt = encoded.is_unfamiliar[i] ? Doubt::kUnfamiliar : Doubt::kNone;
    record.explanation.reset();
    if (!set.log.adjustments.empty()) record.adjustment = set.log.adjustments[i];
    if (!set.log.twin_gp_failures.empty()) record.twin_gp_failure = set.log.twin_gp_failures[i];
  }
}

void derive_from_records(const Context& shared, Model& model, const EncodedClasses& unseen,
                         Rehearse again) {
  Context context = shared.alone();
  context.run.seed = model.seed;
  const auto space = ImageSpace::without_images(context, model.images);
  // The scatter is large, so it is lent and not copied.
  TrainingSet set{context, *space, model.seen_views(), model.shots(),
                  Moments{model.shots(), model.stacked(&ClassPhotos::sum), std::move(model.scatter),
                          model.scatter_shots}};
  if (again == Rehearse::kYes) forget_tuning(model);
  if (model.seen_count() < 2) {
    fit_classifiers(set, model, unseen);
    calibrate(set, model, {}, {});
  } else if (again == Rehearse::kYes) {
    const Exemplars exemplars = exemplars_of(model);
    const std::vector<Survey> surveys =
        rehearse(context, *model.method->rehearse(set, model.options, exemplars), model,
                 set.classes, exemplars);
    fit_classifiers(set, model, unseen);
    calibrate(set, model, exemplars, surveys);
  } else {
    fit_classifiers(set, model, unseen);
  }
  model.scatter = std::move(set.summary->scatter);
}

void add_moments(Model& model, ImageSpace& shots) {
  const Index classes = model.seen_count();
  const Index cols = shots.map().cols() - 1;
  const Index block = model.scatter.size() > 0
                          ? model.scatter.cols()
                          : scatter_block(cols, model.options.class_means.block);
  Moments all{model.shots(), Matrix::Zero(classes, cols), std::move(model.scatter),
              model.scatter_shots};
  for (const std::int32_t c : shots.labels()) --all.counts(c);
  for (const Index c : indices_where(classes, all.counts))
    all.sums.row(c) = model.classes[c].photos.sum;

  constexpr Index kFewShots = 256;  // for which a second scatter costs more than the arithmetic
  if (all.images == 0) {
    all = shots.moments(classes, block);
  } else if (shots.images().rows() <= kFewShots) {
    all.add(shots.rows().leftCols(cols), shots.labels());
  } else {
    all.add(shots.moments(classes, block));
  }
  model.scatter = model.as_stored(std::move(all.scatter));
  model.scatter_shots = all.images;
  const Matrix sums = model.as_stored(std::move(all.sums));
  for (const Index c : model.seen()) model.classes[c].photos.sum = sums.row(c);
}

void report_written(Monitor& monitor, const Model& model, const std::vector<Index>& classes) {
  if (classes.empty()) return;
  double largest_residual = 0;
  Index solved = 0;
  for (const Index c : classes) {
    const ClassRecord& record = model.classes[c];
    if (!record.twin_gp_failure.empty())
      monitor.warn(
          fmt::format("'{}': Eq. 4 did not converge ({})", record.name, record.twin_gp_failure));
    const auto& qp = record.adjustment;
    if (!qp) continue;
    largest_residual = std::max(largest_residual, qp->kkt_residual);
    if (qp->status == QpStatus::kSolved) {
      ++solved;
    } else if (qp->status == QpStatus::kInfeasible) {
      monitor.warn(fmt::format(
          "'{}': min_correlation is infeasible, so its QP was solved without it", record.name));
    } else {
      monitor.warn(fmt::format("'{}': its QP did not converge ({}, KKT residual {:.2g})",
                               record.name, describe(qp->status), qp->kkt_residual));
    }
  }
  const std::string qps =
      model.classes[classes.front()].adjustment
          ? fmt::format(" ({} QPs solved, largest KKT residual {:.2g})", solved, largest_residual)
          : "";
  monitor.note(fmt::format("Wrote classifiers for {} classes{}", classes.size(), qps));
  if (const std::string line = describe_expected_accuracy(model); !line.empty()) monitor.note(line);
}

}  // namespace wac
