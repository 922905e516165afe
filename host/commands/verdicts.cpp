#include "host/commands/verdicts.h"

#include "host/io/names.h"

namespace wac {

Legend::Legend(const Model& model, const Question& question)
    : classes(pick(model.names(), question.among)),
      has_probabilities(model.calibration && !question.is_raw) {
  for (const Index c : question.among) {
    const ClassRecord& record = model.classes[c];
    bases.emplace_back(record.is_seen()               ? "photos"
                       : record.doubt == Doubt::kNone ? "text"
                                                      : "doubtful text");
  }
}

void Legend::set_groups(const std::vector<ClassGroup>& listed, const std::string& source,
                        Monitor& monitor) {
  const NameIndex index(classes);
  std::vector<std::string> named(classes.size());
  for (const auto& [name, group] : listed) {
    if (const auto c = index.find(name)) named[*c] = group;
  }
  const std::vector<Index> missing =
      indices_where(std::ssize(named), [&](Index c) { return named[c].empty(); });
  if (missing.size() == classes.size())
    throw InputError("{} has none of the model's classes", source);
  if (!missing.empty())
    monitor.warn(
        fmt::format("{} gives no group for {}", source, quoted_list(pick(classes, missing))));
  for (const Index c : missing) named[c] = classes[c];

  std::map<std::string, Index> place;
  for (const std::string& group : named) {
    const auto [entry, is_new] = place.try_emplace(folded_name(group), groups.size());
    if (is_new) groups.push_back(group);
    group_of.push_back(entry->second);
  }
}

std::vector<Verdict> judge(Answers& answers, const Legend& legend, double min_confidence) {
  Scores& scores = answers.scores;
  if (legend.has_probabilities) {
    exponentiate(scores);
    exponentiate(answers.best_scores);
  }

  std::vector<Verdict> verdicts(scores.rows());
  for_each_row(scores, [&](Index i) {
    Verdict& verdict = verdicts[i] = {answers.first + i};
    for (Index k = 0; k < answers.best.cols(); ++k)
      verdict.candidates.push_back({answers.best(i, k), answers.best_scores(i, k)});
    if (!legend.has_probabilities) return;
    verdict.other = answers.other(i);
    verdict.is_unsure = verdict.best().score < min_confidence;
    if (legend.groups.empty()) return;
    Eigen::VectorXf sums = Eigen::VectorXf::Zero(std::ssize(legend.groups));
    for (Index c = 0; c < scores.cols(); ++c) sums(legend.group_of[c]) += scores(i, c);
    verdict.group.score = std::min(sums.maxCoeff(&verdict.group.column), 1.0F);
  });
  return verdicts;
}

}  // namespace wac
