#include "host/model/score.h"

#include "host/calibration/joint.h"
#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/io/names.h"
#include "host/methods/auto.h"

namespace wac {
namespace {

void score_calibrated(ImageSpace& images, const Model& model, const std::vector<Index>& among,
                      const ScoreVisitor& visit) {
  // The gate weighs all of one side against all of the other, and matters only if both compete.
  const bool is_gated = among.front() < model.seen_count && among.back() >= model.seen_count;
  const Gate gate = gate_of(model.learnt);
  images.score(is_gated ? model.classifiers : Matrix(model.classifiers(among, Eigen::all)),
               [&](Index first, Scores& scores) {
                 if (is_gated) gate.apply(scores, model.seen_count);
                 if (is_gated && scores.cols() == std::ssize(among)) return visit(first, scores);
                 if (is_gated) scores = scores(Eigen::all, among).eval();
                 normalize_logits(scores);
                 visit(first, scores);
               });
}

void score_jointly(const Context& context, ImageSpace& images, const Model& model,
                   const std::vector<Index>& among, const ScoreVisitor& visit) {
  const std::vector<Index> written(std::ranges::lower_bound(among, model.seen_count), among.end());
  const double rows = images.images().rows();
  const double coordinates = 4 * rows * model.images.cols();
  require_memory(context.budget(images.images()),
                 2 * coordinates + 4 * rows * (among.size() + 5 * written.size()),
                 coordinates + 4 * rows * written.size(),
                 "--joint, which holds all of the images at once,");
  Scores scores(images.images().rows(), std::ssize(among));
  score_calibrated(images, model, among, into(scores));
  if (scores.rows() > kLargestUnrefinedBatch && written.size() > 1) {
    refine_jointly(context.place.backend,
                   images.scores(whitener_of(model.learnt, model.images.cols())),
                   whitened_directions(model.learnt, model.classifiers(written, Eigen::all)),
                   scores.rightCols(std::ssize(written)));
  }
  visit(0, scores);
}

}  // namespace

std::vector<Index> classes_among(const Model& model, std::string_view group) {
  if (group == "all") return index_range(0, std::ssize(model.classes));
  if (group == "seen") return index_range(0, model.seen_count);
  if (group != "unseen") throw InputError("'{}' is not all, seen or unseen", group);
  if (model.written_count() == 0)
    throw InputError("the model has no unseen classes yet; add some with `write`");
  return index_range(model.seen_count, model.written_count());
}

std::vector<Index> classes_among(const Model& model, const std::vector<std::string>& names,
                                 const std::string& source) {
  if (names.empty()) throw InputError("{} names no class", source);
  const NameIndex index(model.classes);
  std::vector<bool> is_listed(model.classes.size());
  for (const std::string& name : names)
    is_listed[index.require(name, source + ": the model has no class")] = true;
  return indices_where(std::ssize(is_listed), [&](Index c) { return is_listed[c]; });
}

void apply_classifiers(ImageSpace& images, const Method& method, const Settings& settings,
                       const Learnt& learnt, const Matrix& classifiers, const ScoreVisitor& visit) {
  if (method.activate == nullptr) return images.score(classifiers, visit);
  const Scores weights = classifiers.cast<float>();
  images.score(learnt.get("detectors", Learnt::kAny, images.map().cols()),
               [&](Index first, Scores& detections) {
                 const Scores activations = method.activate(learnt, settings, detections);
                 if (activations.cols() != weights.cols())
                   throw InputError("the model is damaged: its classifiers have the wrong shape");
                 Scores scores = activations * weights.transpose();
                 visit(first, scores);
               });
}

void score_images(const Context& context, const Model& model, const Images& images,
                  const std::vector<Index>& among, bool joint, const ScoreVisitor& visit) {
  model.images.require_fit(images);
  if (joint && !model.is_calibrated())
    throw InputError("--joint needs a model of the method auto, but this one is {}",
                     model.method->name);
  const Layout layout =
      plan_scoring(model.images, std::ssize(model.classes), context.budget(images));
  const auto space = ImageSpace::make(context.place.alone(), model.images, images, {}, layout,
                                      ImageSpace::Role::kOther);
  if (joint) return score_jointly(context, *space, model, among, visit);
  if (model.is_calibrated()) return score_calibrated(*space, model, among, visit);
  apply_classifiers(*space, *model.method, model.settings, model.learnt,
                    model.classifiers(among, Eigen::all), visit);
}

Scores score_images(const Context& context, const Model& model, const Images& images,
                    const std::vector<Index>& among, bool joint) {
  require_memory(context.budget(images), 4.0 * images.rows() * among.size(), 0,
                 "holding all of the scores");
  Scores all = large_matrix<float>(images.rows(), std::ssize(among));
  score_images(context, model, images, among, joint, into(all));
  return all;
}

}  // namespace wac
