#include "host/model/format_1.h"

#include <cfloat>

#include "host/methods/class_means.h"
#include "host/model/members.h"

namespace wac {
namespace {

void migrate_descriptions(const NpzReader& file, const Json& manifest, Model& model) {
  const Json& json = manifest.at("descriptions");
  const Index seen = model.seen_count();
  const Index file_bytes = manifest.at("word_vector_bytes");
  std::string kind = json.at("kind");
  if (kind == "features") kind = file_bytes > 0 ? "word_vectors" : kAttributes;

  const Learnt all_described{{"is_described", Vector::Ones(seen)}};
  FittedKind fitted{&description_kind_named(kind), all_described, load_sparse(file, "seen_", seen)};
  fitted.learnt.set("width", fitted.seen.cols());
  fitted.learnt.set("file_bytes", file_bytes);
  for (const char* key : {"documents", "least_familiarity"}) fitted.learnt.set(key, json.at(key));
  for (const char* name : {"idf", "standardizer", "reduction"}) {
    if (Matrix values = file.matrix<double>(name); values.size() > 0)
      fitted.learnt[name] = std::move(values);
  }
  for (const char* name : {"terms", "spellings"}) fitted.learnt.words[name] = file.strings(name);
  model.descriptions.kinds = {fitted};
  if (kind != "texts") return;

  const Matrix colours = file.matrix<double>("seen_colours");
  require_sound(colours.rows() == seen, "seen descriptions");
  model.descriptions.kinds.push_back(
      {&description_kind_named("colours"), all_described, colours.sparseView()});
}

// Its classifiers gave each side's logits, and a gate on their log-mean-exps divided the
// probability between the sides. The gate becomes the offset that it gave a typical photo.
void migrate_auto(Model& model) {
  const Learnt old = model.learnt;
  const double temperature = old.number("temperature");
  model.classifiers.bottomRows(model.size() - model.seen_count()) /= temperature;
  constexpr double kTypicalSeen = 3;
  constexpr double kTypicalWritten = 0.7;
  const double log_odds =
      old.get("gate", 1, 3).row(0).dot(Eigen::RowVector3d(kTypicalSeen, kTypicalWritten, 1));
  model.calibration = {
      .weights = {1, 0, -kTypicalSeen, 0, temperature, log_odds - kTypicalWritten, 0, 0, 0, 0}};

  const Matrix& factor =
      old.get("covariance_factor", model.images.cols() - 1, model.images.cols() - 1);
  model.scatter = factor * factor.transpose();
  model.scatter_shots = 1;
  model.learnt.set("covariance_ridge", 0);
  model.learnt["mean_places"] =
      rows_with_gram(old.get("mean_gram", model.seen_count(), model.seen_count()), FLT_EPSILON);
  for (const char* name : {"temperature", "gate", "covariance_factor", "mean_gram"})
    model.learnt.erase(name);
}

}  // namespace

void migrate_format_1(const NpzReader& file, const Json& manifest, Model& model) {
  const Index seen = manifest.at("seen_count");
  const Json& written = manifest.at("written");
  require_sound(seen >= 2 && seen + std::ssize(written) == model.size(), "counts");
  // With no photo_noise, as it had none, the counts change nothing.
  for (Index c = 0; c < seen; ++c) model.classes[c].photos = {.count = 1, .shots = 1};
  for (Index c = seen; c < model.size(); ++c) {
    read_record(written[c - seen], model.classes[c]);
    if (written[c - seen].at("unfamiliar")) model.classes[c].doubt = Doubt::kUnfamiliar;
  }
  migrate_descriptions(file, manifest, model);
  if (model.method->name == "auto") migrate_auto(model);
}

}  // namespace wac
