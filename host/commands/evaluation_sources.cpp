#include "host/commands/evaluation_sources.h"

#include "host/core/error.h"

namespace wac {

Protocol load_protocol(const LoadedData& data, const SplitSource& source, std::uint64_t seed) {
  if (!source.unseen.empty()) {
    return named_split(
        data.dataset,
        {read_names(source.unseen), source.unseen,
         source.seen.empty() ? std::nullopt : std::optional(read_names(source.seen)), source.seen});
  }
  if (data.split && !source.folds && source.groups.empty()) return own_split(*data.split);
  return class_fold_splits(
      data.dataset, source.folds.value_or(kUsualFolds),
      source.groups.empty() ? std::vector<ClassGroup>() : read_groups(source.groups), source.groups,
      seed);
}

GivenScores load_scores(const Context& context, const std::string& scores,
                        const std::string& labels, const std::string& class_names) {
  if (labels.empty()) throw InputError("--scores needs --labels: the true class of each row");
  if (class_names.empty() && !scores.ends_with(".npz"))
    throw InputError("--scores needs --class-names: the class of each column");
  const Array values = open_array(scores, "scores", context.budget({}).host_bytes);
  return {values,
          read_labels(class_names.empty() ? scores + ":classes" : class_names, values.cols()),
          read_labels(labels, values.rows()), labels};
}

}  // namespace wac
