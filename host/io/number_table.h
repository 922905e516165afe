#pragma once

#include <string>
#include <vector>

#include "host/core/matrix.h"
#include "host/io/array_file.h"
#include "host/io/row_keys.h"
#include "host/io/table.h"

namespace wac {

// Whether the rows are classes, which one column must name.
enum class RowNames { kRequired, kOptional };

struct NumberTable {
  std::vector<std::string> names;  // kRequired: of the classes
  RowKeys keys;                    // kOptional
  Matrix values;
  std::vector<std::string> columns;  // the headings of `values`, unless they merely count
  std::vector<std::string> ignored;  // left out, though no heading says that they are not features
};

// Skips a header and any title above it, and leaves out the columns of names, ids and other text.
// `choice` may be the heading of the names.
NumberTable numbers_of(const Table& table, RowNames row_names, const std::string& choice = "");
// The numbers may also be separated by spaces.
NumberTable read_number_table(const Location& location, RowNames row_names, Index memory_limit);

}  // namespace wac
