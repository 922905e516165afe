#include "host/commands/evaluation_sources.h"

#include "host/commands/image_labels.h"
#include "host/core/error.h"
#include "host/io/keyed_array.h"
#include "host/io/names.h"

namespace wac {

Protocol load_protocol(const ListedData& data, const SplitSource& source, std::uint64_t seed) {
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
  Monitor& monitor = context.monitor;
  KeyedArray table = open_keyed_array(scores, "scores", Budget::find(context).host_bytes, monitor);
  const ClassList listed = read_class_list(class_names);
  std::vector<std::string> classes = table.values.column_names();
  if (classes.empty()) classes = read_class_list(sibling_array(scores, "classes")).list.labels;
  if (!class_names.empty() && !share_a_name(classes, listed.list.labels))
    classes = listed.names_for(table.values.cols());
  if (classes.empty()) throw InputError("--scores needs --class-names: the class of each column");
  ListedImages rows{.images = Images({table.values}, Images::Kind::kFeatures),
                    .keys = std::move(table.keys)};
  std::vector<std::string> truth = label_images(rows, labels, listed, monitor);
  return {rows.images.parts().front(), std::move(classes), std::move(truth), labels};
}

}  // namespace wac
