#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/core/matrix.h"
#include "host/io/table.h"

namespace wac {

// Whether a column, usually the first, names the rows. An optional one is known by holding no
// numbers, or by an empty or class-like heading.
enum class RowNames { kRequired, kOptional };

struct NumberTable {
  std::vector<std::string> names;  // empty if the rows have none
  Matrix values;
  std::vector<std::string> columns;  // empty if they have no headings, or only numbers
};

// Skips a header and any title above it. Decimals may have points or commas, but not both.
NumberTable numbers_of(const Table& table, RowNames row_names);
NumberTable read_number_table(const std::string& path, RowNames row_names, Index memory_limit);

// A whole text as a number with a decimal point. It may be NaN or infinite.
std::optional<double> parse_number(std::string_view text);

}  // namespace wac
