// What two inputs call their rows, and how the rows are paired by it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/view.h"

namespace wac {

struct RowKey {
  enum Kind {
    kPhoto,  // paths or file names
    kId,
    kOther,  // different on every row, but not declared to name it
    kIndex,  // a program's own row numbers, which another file's need not share
  };

  Kind kind;
  std::vector<std::string> names;  // one per row
};

using RowKeys = std::vector<RowKey>;  // in the order of their kinds

// By its extension.
bool is_photo_name(std::string_view name);

struct NamedRows {
  const RowKeys& keys;
  const std::string& source;
};

struct RowJoin {
  static constexpr Index kMissing = -1;

  std::vector<Index> rows;           // for each wanted row, the given one
  std::vector<std::string> missing;  // the names of the wanted rows that have none
};

// Pairs rows by the keys that the two sides share. A path matches one that ends in it, and an id
// a file of that name. There is no result where only their order can pair the rows, and an
// InputError where names contradict each other. Given rows may repeat a name if their `values`
// agree.
std::optional<RowJoin> join_rows(const NamedRows& wanted, const NamedRows& given,
                                 const std::vector<std::string>& values = {});

}  // namespace wac
