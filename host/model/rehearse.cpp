#include "host/model/rehearse.h"

#include "host/images/sampling.h"
#include "host/methods/matching.h"
#include "host/methods/tune.h"
#include "host/model/forecast.h"

namespace wac {
namespace {

// Of a survey's photos times its classes. A few weights need no more.
constexpr Index kSurveyScores = 1 << 19;
constexpr Index kFewPhotos = 512;
// Under SigLIP, a photo seldom has this cosine to the text of an unrelated thing.
constexpr double kFamiliarTextCosine = 0.055;
constexpr double kUsualFamiliarity = 0.8;
constexpr double kUsualFamiliaritySpread = 0.1;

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
  gathered.rows =
      large_matrix<float>(std::ssize(numbers), model.classes.front().photos.exemplars.cols());
  for_each_row(gathered.rows, [&](Index i) {
    gathered.rows.row(i) = model.classes[gathered.labels[i]].photos.exemplars.row(numbers[i]);
  });
  return gathered;
}

std::vector<Index> few_rows(const Labels& labels, Index classes, std::uint64_t seed) {
  return sample_rows(labels, std::max(kSurveyScores / classes, 2 * kFewPhotos), seed);
}

// The seen classes whose descriptions are written as if new, to measure the scale of such scores.
std::vector<Index> yardstick_classes(const ClassViews& seen, const Vector& shots) {
  constexpr Index kMost = 48;
  const Index period = divide_up(seen.size(), kMost);
  Index met = 0;
  return indices_where(seen.size(), [&](Index c) {
    return seen.is_described(c) && shots(c) > 0 && met++ % period == 0;
  });
}

Survey hold_survey(Rehearsal& rehearsal, const Model& model, const ClassViews& seen,
                   const Exemplars& exemplars, const Vector& shots) {
  const std::vector<Index> kept = indices_where(seen.size(), shots);
  const std::vector<Index> text_only =
      indices_where(seen.size(), [&](Index c) { return shots(c) == 0 && seen.is_described(c); });
  // Steady scales are measured once, on the final fit.
  const bool measures_scales = !model.method->has_steady_scale;
  std::vector<Index> written =
      measures_scales ? yardstick_classes(seen, shots) : std::vector<Index>();
  const Index yardsticks = std::ssize(written);
  written.insert(written.end(), text_only.begin(), text_only.end());
  const Rehearsal::Scorer score = rehearsal.survey(shots, written, model.options);

  const std::vector<Index> rows = few_rows(exemplars.held_out_labels, seen.size(), model.seed);
  const Scores scores = score(exemplars.held_out.select(rows));
  Survey survey{{Scores::Zero(scores.rows(), seen.size()), pick(exemplars.held_out_labels, rows)},
                {},
                shots,
                text_only,
                predict_separations(model, seen, shots, text_only)};
  if (measures_scales) {
    const ClassImages own = images_of(kept, exemplars.spare_labels);
    survey.scales = Scales::of(score(exemplars.spare.select(
                                   pick(own.rows, few_rows(own.labels, seen.size(), model.seed)))),
                               std::ssize(kept), yardsticks);
  }
  survey.scores(Eigen::all, kept) = scores.leftCols(std::ssize(kept));
  survey.scores(Eigen::all, text_only) = scores.rightCols(std::ssize(text_only));
  return survey;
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
  return {model.images.images_from(std::move(held.rows)), std::move(held.labels),
          model.images.images_from(std::move(spare.rows)), std::move(spare.labels)};
}

std::vector<Survey> rehearse(const Context& context, Rehearsal& rehearsal, Model& model,
                             const ClassViews& seen, const Exemplars& exemplars) {
  if (model.tunes) {
    model.tuned = tune(context, rehearsal, model.options,
                       search_plan(*model.method, model.options, model.fixed, seen));
    model.tuned = model.tuned.with(rehearsal.learn(model.options.with(model.tuned), model.fixed));
    model.options = model.options.with(model.tuned);
  }

  std::vector<Survey> surveys;
  if (exemplars.held_out_labels.empty() || model.options.tuning.folds == 0) return surveys;
  for (const Vector& shots : plan_surveys(rehearsal.shots_available(), rehearsal.surveys(),
                                          model.method->is_editable(), model.seed)) {
    context.monitor.progress("Calibrating", std::ssize(surveys), rehearsal.surveys());
    try {
      surveys.push_back(hold_survey(rehearsal, model, seen, exemplars, shots));
    } catch (const InputError&) {
      // Settings that suit the whole set may ask too much of a part, as `pca` can. Any real fault
      // recurs in the final fit.
    }
  }
  return surveys;
}

void calibrate(TrainingSet& set, Model& model, const Exemplars& exemplars,
               std::vector<Survey> surveys) {
  const Index seen = model.seen_count();
  model.rehearsed_shots = static_cast<Index>(model.shots().sum());
  model.rehearsed_classes = seen;
  const bool has_logits = model.options.descriptions.matches;
  model.sharpness = fit_sharpness(surveys, has_logits);
  if (has_logits) {
    if (!Matching::can_be_calibrated(set.shots, model.options)) surveys.clear();
    model.calibration = Calibration::fit_to_logits(std::move(surveys));
    return;
  }

  const std::vector<Index> written = yardstick_classes(set.classes, set.shots);
  Matrix classifiers = model.classifiers.topRows(seen);
  classifiers.conservativeResize(seen + std::ssize(written), Eigen::NoChange);
  if (!written.empty()) {
    classifiers.bottomRows(std::ssize(written)) = model.method->write(
        set, model.options, model.learnt, set.classes.select(written, model.seen()));
  }
  const Images own = exemplars.spare.select(few_rows(exemplars.spare_labels, seen, model.seed));
  const Scores scores =
      RawScorer(set.images, *model.method, model.options, model.learnt, classifiers)
          .scores(*set.images.alongside(own, {}, {}));
  const Scales scales = Scales::of(scores, seen, std::ssize(written));
  if (model.method->has_steady_scale) {
    for (Survey& survey : surveys) survey.scales = scales;
  }
  model.calibration = Calibration::fit(surveys, scales);
}

Novelty fit_novelty(const Model& model) {
  if (model.images.kernel == ImageKernel::kPrecomputed) return {};
  const bool has_photos = model.seen_count() >= 2;
  Novelty novelty{{}, kUsualFamiliarity, kUsualFamiliaritySpread};
  if (has_photos) {
    const MatrixOf<float> looks = model.stacked(&ClassPhotos::look).cast<float>();
    const Index each = divide_up(kFewPhotos, looks.rows());
    const Index period = divide_up(looks.rows(), 2 * kFewPhotos);
    LabelledRows photos = gather_exemplars(
        model, [](Index) { return 0; }, [&](Index c) { return c % period == 0 ? each : 0; });
    photos.rows.conservativeResize(Eigen::NoChange, looks.cols());
    novelty = Novelty::fit(looks, std::move(photos.rows), photos.labels);
  }
  if (!model.options.descriptions.matches) return novelty;

  // A matched class need not look like any photographed one, so its own vector vouches for a photo.
  const AlignedVectors vectors = AlignedVectors::of(
      model.described(has_photos ? model.unseen() : index_range(0, model.size())));
  if (vectors.empty()) return novelty;
  if (vectors.width() != model.images.parts.front().input_cols) return {};
  const MatrixOf<float> directions = vectors.directions(model.options.trust.of_aligned);
  Matrix& prototypes = novelty.prototypes;
  prototypes.conservativeResize(prototypes.rows() + directions.rows(), directions.cols());
  prototypes.bottomRows(directions.rows()) =
      std::abs(novelty.mean) / kFamiliarTextCosine * directions.cast<double>();
  return novelty;
}

}  // namespace wac
