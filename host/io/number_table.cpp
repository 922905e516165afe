#include "host/io/number_table.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <span>

#include "host/core/error.h"
#include "host/io/size_limits.h"

namespace wac {
namespace {

std::optional<double> parse_with_mark(std::string_view text, char decimal_mark) {
  constexpr std::string_view kMinusSign = "\u2212";
  const bool is_negated = text.starts_with(kMinusSign);
  if (is_negated) text.remove_prefix(kMinusSign.size());
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto [end, error] =
      fast_float::from_chars_advanced(text.begin(), text.end(), value, options);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return is_negated ? -value : value;
}

std::optional<double> parse_cell(std::string_view cell) {
  return parse_with_mark(cell, cell.find(',') == std::string_view::npos ? '.' : ',');
}

// Whether the mark in "1,234" or "1.234" could be separating thousands.
bool could_group_thousands(std::string_view cell, size_t mark) {
  const size_t first_digit = cell.find_first_of("0123456789");
  return first_digit < mark && mark - first_digit <= 3 && cell[first_digit] != '0' &&
         cell.size() - mark == 4 && cell.find_first_of("eE") == std::string_view::npos;
}

// Makes sure that a table uses one decimal mark, and that it is not a thousands separator.
class DecimalMarks {
 public:
  explicit DecimalMarks(const Table& table) : table_(table) {}

  void add(const TableRow& row, Index column) {
    const std::string_view cell = row[column];
    const auto at = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
    if (at == cell.end()) return;
    if (mark_ == 0) {
      mark_ = *at;
      first_ = fmt::format("{}: '{}'", table_.place(row, column), cell);
    }
    if (*at != mark_) {
      throw InputError(
          "{} and '{}' at line {}, column {} mix decimal points and commas; save "
          "the numbers with one, and no thousands separators",
          first_, cell, row.line(), column + 1);
    }
    is_settled_ = is_settled_ || !could_group_thousands(cell, at - cell.begin());
  }

  void require_settled() const {
    const char usual_mark = table_.delimiter == ';' ? ',' : '.';
    if (mark_ == 0 || mark_ == usual_mark || is_settled_) return;
    throw InputError(
        "{} is ambiguous: '{}' may mark decimals or thousands; write decimals with "
        "'{}' and no thousands separators",
        first_, mark_, usual_mark);
  }

 private:
  const Table& table_;
  char mark_ = 0;
  std::string first_;
  bool is_settled_ = false;
};

bool holds_number_after_first(const TableRow& row) {
  for (Index column = row.width() > 1 ? 1 : 0; column < row.width(); ++column) {
    if (parse_cell(row[column])) return true;
  }
  return false;
}

// Whether the cells from `first` on count 0, 1, 2, ... or 1, 2, 3, ...
bool counts_columns(const TableRow& row, Index first, Index start) {
  for (Index column = first; column < row.width(); ++column) {
    if (row[column] != std::to_string(start + column - first)) return false;
  }
  return row.width() > first;
}

bool heads_row_names(const TableRow& row) { return row[0].empty() || is_class_heading(row[0]); }

// pandas numbers its columns when they have no names.
bool is_numbered_header(const TableRow& row, RowNames row_names) {
  if (heads_row_names(row))
    return counts_columns(row, 1, 0) || counts_columns(row, 1, 1) || !row[0].empty();
  return row_names == RowNames::kOptional && row.width() > 3 && counts_columns(row, 0, 0);
}

// The rows of the title and the header. The header is the last of them, and a title is narrower
// than the numbers; anything else is left to be refused as data.
Index count_heading_rows(const Table& table, RowNames row_names) {
  const Index width = table.rows.back().width();
  for (Index r = 0; r < std::min(std::ssize(table.rows), kMaxTitleRows + 1); ++r) {
    const TableRow& row = table.rows[r];
    if (row.width() < width) continue;
    const bool is_header = !holds_number_after_first(row) || is_numbered_header(row, row_names);
    return is_header ? r + 1 : 0;
  }
  return 0;
}

std::optional<Index> find_name_column(const Table& table, const TableRow* header,
                                      std::span<const TableRow> rows, RowNames row_names) {
  if (header != nullptr) {
    if (heads_row_names(*header)) return 0;
    if (const auto column = find_heading(*header, is_class_heading)) return column;
  }
  const auto starts_with_number = [](const TableRow& row) {
    return parse_cell(row[0]).has_value();
  };
  if (row_names == RowNames::kOptional && std::ranges::any_of(rows, starts_with_number)) {
    return std::nullopt;
  }
  const auto fraction = std::ranges::find_if(
      rows, [](const TableRow& row) { return std::fmod(parse_cell(row[0]).value_or(0), 1) != 0; });
  if (fraction != rows.end() && std::ranges::all_of(rows, starts_with_number)) {
    throw InputError("{}: '{}' is a number where a class name belongs; add a column headed 'class'",
                     table.place(*fraction, 0), (*fraction)[0]);
  }
  return 0;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) { return parse_with_mark(text, '.'); }

NumberTable numbers_of(const Table& table, RowNames row_names) {
  const Index heading_rows = count_heading_rows(table, row_names);
  const auto rows = std::span(table.rows).subspan(heading_rows);
  if (rows.empty()) throw InputError("{} has no rows of numbers", table.source);
  const TableRow& model = table.rows[std::max<Index>(heading_rows - 1, 0)];
  const std::optional<Index> name_column =
      find_name_column(table, heading_rows > 0 ? &model : nullptr, rows, row_names);
  const Index cols = model.width() - (name_column ? 1 : 0);
  for (const TableRow& row : rows) {
    if (row.width() != model.width()) {
      throw InputError("{}, line {}: there are {} cells, but line {} has {}", table.source,
                       row.line(), row.width(), model.line(), model.width());
    }
  }
  if (cols == 0) {
    throw InputError("{} has no columns of numbers separated by commas, semicolons or tabs",
                     table.source);
  }

  NumberTable numbers{.values = Matrix(std::ssize(rows), cols)};
  if (heading_rows > 0 && !holds_number_after_first(model)) {
    for (Index column = 0; column < model.width(); ++column) {
      if (column != name_column) numbers.columns.emplace_back(model[column]);
    }
  }
  double* next = numbers.values.data();
  DecimalMarks marks(table);
  for (const TableRow& row : rows) {
    if (name_column) numbers.names.push_back(table.required_cell(row, *name_column, "name"));
    for (Index column = 0; column < row.width(); ++column) {
      if (column == name_column) continue;
      const std::optional<double> value = parse_cell(row[column]);
      if (!value || !std::isfinite(*value)) {
        throw InputError("{}: '{}' is {}", table.place(row, column),
                         table.required_cell(row, column, "number"),
                         !value               ? "not a number"
                         : std::isnan(*value) ? "NaN"
                                              : "infinite");
      }
      marks.add(row, column);
      *next++ = *value;
    }
  }
  marks.require_settled();
  if (name_column && is_summary_heading(numbers.names.back())) {
    throw InputError("{}: '{}' looks like a summary of the rows above; remove or rename the row",
                     table.place(rows.back(), *name_column), numbers.names.back());
  }
  return numbers;
}

NumberTable read_number_table(const std::string& path, RowNames row_names, Index memory_limit) {
  // The text, its cells and the numbers are held together for a moment.
  constexpr Index kBytesPerByte = 4;
  std::error_code has_no_size;
  const auto size = static_cast<Index>(std::filesystem::file_size(path, has_no_size));
  if (!has_no_size) require_memory(kBytesPerByte * size, memory_limit, path);
  return numbers_of(read_table(path), row_names);
}

}  // namespace wac
