// Which images train, and which test.
#pragma once

#include "host/io/labels.h"
#include "host/model/dataset.h"

namespace wac {

// Rows of a dataset. A class is unseen if it has images in `unseen_test`.
struct Split {
  std::vector<Index> training;
  std::vector<Index> seen_test;
  std::vector<Index> unseen_test;
};

struct Protocol {
  std::string description;
  std::vector<Split> splits;
};

// Every fifth shot of each seen class is kept for testing, with its copies and near-copies.
constexpr Index kSeenTestPeriod = 5;

// The names of a split's two sides. With no `seen` list, every other class is seen; with one,
// classes on neither list are left out. The sources stand in messages.
struct NamedSplit {
  std::vector<std::string> unseen;
  std::string unseen_source;
  std::optional<std::vector<std::string>> seen;
  std::string seen_source;
};

Protocol named_split(const Dataset& dataset, const NamedSplit& names);

inline Protocol own_split(Split split) {
  return {"the dataset's own split into training, seen test and unseen test images",
          {std::move(split)}};
}

constexpr Index kUsualFolds = 5;

// Each class is unseen in one fold. Classes of one group share a fold; a class that is not listed
// is a group of its own.
Protocol class_fold_splits(const Dataset& dataset, Index folds,
                           const std::vector<ClassGroup>& groups, const std::string& group_source,
                           std::uint64_t seed);

// An InputError that names the class unless the split has unseen classes, and none of them trains.
void require_zero_shot(const Dataset& dataset, const Split& split);

}  // namespace wac
