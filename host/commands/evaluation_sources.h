// The files that only `evaluate` reads.
#pragma once

#include "host/commands/sources.h"
#include "host/evaluation/evaluate.h"

namespace wac {

struct SplitSource {
  std::string unseen;
  std::string seen;
  std::optional<Index> folds;
  std::string groups;
};

// The split that is asked for, or else the dataset's own, or else five class folds.
Protocol load_protocol(const ListedData& data, const SplitSource& source, std::uint64_t seed);

// The columns are named by their headings or the `classes` array beside them, or by `class_names`.
GivenScores load_scores(const Context& context, const std::string& scores,
                        const std::string& labels, const std::string& class_names);

}  // namespace wac
