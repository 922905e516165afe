#include "host/io/number_cells.h"

#include <cmath>

#include "host/core/error.h"
#include "host/io/names.h"
#include "host/io/number_text.h"

namespace wac {
namespace {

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

}  // namespace

std::optional<double> parse_decimal(std::string_view cell) {
  return parse_number(cell, cell.find(',') == std::string_view::npos ? '.' : ',');
}

std::optional<double> parse_truth(std::string_view cell) {
  const std::string word = folded_name(cell.substr(0, 6));
  if (word.size() != cell.size()) return std::nullopt;
  if (word == "true" || word == "yes") return 1;
  if (word == "false" || word == "no") return 0;
  return std::nullopt;
}

Matrix read_numbers(const Columns& columns, const std::vector<Index>& wanted) {
  const Table& table = columns.table;
  Matrix values(std::ssize(columns.rows), std::ssize(wanted));
  double* next = values.data();
  DecimalMarks marks(table);
  for (const TableRow& row : columns.rows) {
    for (const Index column : wanted) {
      std::optional<double> value = parse_decimal(row[column]);
      if (!value && parse_truth(columns.rows.back()[column])) value = parse_truth(row[column]);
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
  return values;
}

}  // namespace wac
