#include "host/model/rehearse.h"

#include "host/images/sampling.h"
#include "host/methods/tune.h"
#include "host/model/forecast.h"

namespace wac {
namespace {

// Of a survey's photos times its classes. A few weights need no more.
constexpr Index kSurveyScores = 1 << 19;
constexpr Index kFewPhotos = 512;

struct LabelledRows {
  MatrixOf<float> rows;
  Labels labels;
};

// Of each class c, the exemplars from first(c) up to last(c), as far as it has them.
template <class First, class Last>
LabelledRows gather_exemplars(const Model& model, First first, Last last) {
  std::vector<Index> numbers;
  LabelledRows gathered;
  for (const Index c : model.seen()) {
    for (Index i = first(c); i < std::min(last(c), model.classes[c].photos.exemplars.rows()); ++i) {
      numbers.push_back(i);
      gathered.labels.push_back(c);
    }
  }
  gathered.rows.resize(std::ssize(numbers), model.classes.front().photos.exemplars.cols());
  for (Index i = 0; i < gathered.rows.rows(); ++i)
    gathered.rows.row(i) = model.classes[gathered.labels[i]].photos.exemplars.row(numbers[i]);
  return gathered;
}

LabelledRows few_exemplars(const Model& model) {
  const Index each = divide_up(kFewPhotos, model.seen_count());
  const LabelledRows all = gather_exemplars(
      model, [](Index) { return 0; }, [&](Index) { return each; });
  const std::vector<Index> rows = sample_rows(all.labels, 2 * kFewPhotos, model.seed);
  return {all.rows(rows, Eigen::all), pick(all.labels, rows)};
}

Survey hold_survey(Rehearsal& rehearsal, const Model& model, const ClassViews& seen,
                   const Labels& labels, const Vector& shots) {
  const std::vector<Index> rows =
      sample_rows(labels, std::max(kSurveyScores / seen.size(), kFewPhotos), model.seed);
  const std::vector<Index> text_only =
      indices_where(seen.size(), [&](Index c) { return shots(c) == 0 && seen.is_described(c); });
  return {{rehearsal.survey(shots, model.options)(rows, Eigen::all), pick(labels, rows)},
          shots,
          text_only,
          predict_separations(model, seen, shots, text_only)};
}

}  // namespace

Exemplars exemplars_of(const Model& model) {
  const Index classes = model.seen_count();
  const auto held_out = [&](Index c) {
    return held_out_count(model.classes[c].photos.shots, c, classes);
  };
  auto held = gather_exemplars(
      model, [](Index) { return 0; }, held_out);
  auto spare =
      gather_exemplars(model, held_out, [&](Index c) { return held_out(c) + kSpareExemplars; });
  return {model.images.images_from(held.rows), std::move(held.labels),
          model.images.images_from(spare.rows), std::move(spare.labels)};
}

std::vector<Survey> rehearse(const Context& context, Rehearsal& rehearsal, Model& model,
                             const ClassViews& seen, const Exemplars& exemplars) {
  model.rehearsed_shots = static_cast<Index>(model.shots().sum());
  model.rehearsed_classes = seen.size();
  if (model.tunes) {
    model.tuned = tune(context, rehearsal, model.options,
                       search_plan(*model.method, model.options, model.fixed, seen));
    model.options = model.options.with(model.tuned);
  }

  std::vector<Survey> surveys;
  if (exemplars.held_out_labels.empty() || model.options.tuning.folds == 0) return surveys;
  for (const Vector& shots :
       plan_surveys(rehearsal.shots_available(), rehearsal.surveys(), model.seed)) {
    context.monitor.progress("Calibrating", std::ssize(surveys), rehearsal.surveys());
    try {
      surveys.push_back(hold_survey(rehearsal, model, seen, exemplars.held_out_labels, shots));
    } catch (const InputError&) {
      // Settings that suit the whole set may ask too much of a part, as `pca` can. Any real fault
      // recurs in the final fit.
    }
  }
  return surveys;
}

void calibrate(TrainingSet& set, Model& model, const std::vector<Survey>& surveys) {
  // The seen classes, and the same again as if written. These score higher than new classes will,
  // so their scale errs on the modest side.
  const auto unlabelled = [&] {
    const Index seen = model.seen_count();
    Matrix both(2 * seen, model.classifiers.cols());
    both << model.classifiers.topRows(seen),
        model.method->write(set, model.options, model.learnt, set.classes);
    Survey survey{{RawScorer(set.images, *model.method, model.options, model.learnt, both)
                       .scores(*set.images.alongside(
                           model.images.images_from(few_exemplars(model).rows), {}, {}))},
                  Vector::Zero(2 * seen),
                  index_range(seen, seen)};
    survey.shots.head(seen) = set.shots;
    return survey;
  };
  model.calibration = Calibration::fit(surveys, unlabelled);
  model.sharpness = fit_sharpness(surveys);
}

Novelty fit_novelty(const Model& model) {
  if (model.images.kernel == ImageKernel::kPrecomputed) return {};
  const MatrixOf<float> looks = model.stacked(&ClassPhotos::look).cast<float>();
  const LabelledRows photos = few_exemplars(model);
  return Novelty::fit(looks, photos.rows.leftCols(looks.cols()), photos.labels);
}

}  // namespace wac
