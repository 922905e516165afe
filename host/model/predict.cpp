#include "host/model/predict.h"

#include "host/io/names.h"

namespace wac {

std::vector<Index> classes_among(const Model& model, std::string_view group) {
  if (group == "all") return index_range(0, model.size());
  if (group != "seen" && group != "unseen")
    throw InputError("'{}' is not all, seen or unseen", group);
  std::vector<Index> classes = group == "seen" ? model.seen() : model.unseen();
  if (classes.empty()) {
    throw InputError("the model has no {} classes yet; give it some with `{}`", group,
                     group == "seen" ? "add" : "write");
  }
  return classes;
}

std::vector<Index> classes_among(const Model& model, const std::vector<std::string>& names,
                                 const std::string& source, Monitor& monitor) {
  if (names.empty()) throw InputError("{} names no class", source);
  const NameIndex index(model.names());
  std::vector<bool> is_listed(model.size());
  std::vector<std::string> unknown;
  for (const std::string& name : names) {
    const auto found = index.find(name);
    found ? void(is_listed[*found] = true) : unknown.push_back(name);
  }
  // A slip of the pen must not pass for a class that the model lacks.
  std::vector<std::string> misspelt;
  std::ranges::copy_if(unknown, std::back_inserter(misspelt), [&](const std::string& name) {
    const auto meant = index.find_lookalike(name);
    return unknown.size() == names.size() || (meant && !is_listed[*meant]);
  });
  index.require_all(misspelt, source + ": the model has no class");
  if (!unknown.empty()) {
    monitor.warn(fmt::format("the model lacks {} of the {} classes in {}: {}", unknown.size(),
                             names.size(), source, quoted_list(unknown)));
  }
  return indices_where(model.size(), [&](Index c) { return is_listed[c]; });
}

std::optional<Priors> priors_named(std::string_view name) {
  if (name != "batch" && name != "equal") return std::nullopt;
  return Priors{name == "batch" ? Priors::Kind::kBatch : Priors::Kind::kEqual};
}

Priors given_priors(const Model& model, const std::vector<Index>& among,
                    const std::vector<std::pair<std::string, double>>& abundances,
                    const std::string& source) {
  const NameIndex index(model.names());
  Vector given = Vector::Constant(model.size(), -1);
  for (const auto& [name, abundance] : abundances) {
    if (!(abundance >= 0 && std::isfinite(abundance)))
      throw InputError("{}: the abundance of '{}' is {}, but must be 0 or more", source, name,
                       abundance);
    const auto c = index.find(name);
    if (c && std::exchange(given(*c), abundance) >= 0)
      throw InputError("{} has '{}' twice", source, name);
  }
  std::vector<std::string> missing;
  for (const Index c : among) {
    if (given(c) < 0) missing.push_back(model.classes[c].name);
  }
  if (!missing.empty())
    throw InputError("{} has no abundance for {}", source, quoted_list(missing));
  if (given(among).maxCoeff() == 0) throw InputError("{}: every abundance is 0", source);
  return {Priors::Kind::kGiven, given};
}

std::string describe_shares(const Shares& shares, const Question& question) {
  const Shares percent = 100 * shares / (question.is_closed ? shares.head<2>().sum() : 1);
  return fmt::format(
      "Assumed that {:.0f}% of the images are of photographed classes, {:.0f}% of text-only ones "
      "and {:.0f}% of others ({})",
      percent(kPhotographed), percent(kTextOnly), question.is_closed ? 0 : percent.tail<3>().sum(),
      question.priors.kind == Priors::Kind::kBatch ? "estimated from the batch"
                                                   : "fixed by --priors");
}

void require_probabilities(const Model& model, const Question& question, std::string_view purpose) {
  if (question.is_raw) throw InputError("{} needs probabilities, not raw scores", purpose);
  if (!model.calibration) {
    throw InputError("{} needs probabilities, which {} models of format 1 lack; retrain it",
                     purpose, model.method->name);
  }
}

std::vector<Index> best_classes(Predictor& predictor, const Images& images,
                                const Question& question, double min_confidence) {
  if (min_confidence > 0)
    require_probabilities(predictor.model(), question, "a minimum confidence");
  std::vector<Index> classes(images.rows());
  predictor.answer(images, question, {.best = 1}, [&](Answers& answers) {
    for (Index i = 0; i < answers.best.rows(); ++i) {
      const bool is_unsure =
          min_confidence > 0 && std::exp(answers.best_scores(i)) < min_confidence;
      classes[answers.first + i] = is_unsure ? -1 : question.among[answers.best(i)];
    }
  });
  return classes;
}

}  // namespace wac
