#include "host/io/table.h"

#include <csv.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "host/core/error.h"
#include "host/io/number_text.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

// Removes the first line from `text` and returns it, with its line break.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

// Gives libcsv a line at a time, so that each row knows where it starts.
class RowSplitter {
 public:
  explicit RowSplitter(char delimiter) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, delimiter);
    csv_set_blk_size(&parser_, 1 << 16);
  }
  RowSplitter(const RowSplitter&) = delete;
  ~RowSplitter() { csv_free(&parser_); }

  // False at a misplaced quotation mark.
  bool split(std::string_view text, size_t most_rows = std::numeric_limits<size_t>::max()) {
    while (!text.empty()) {
      if (rows.size() >= most_rows) return true;
      const std::string_view line = take_line(text);
      ++line_;
      if (csv_parse(&parser_, line.data(), line.size(), end_cell, end_row, this) != line.size()) {
        return false;
      }
    }
    return csv_fini(&parser_, end_cell, end_row, this) == 0;
  }

  std::vector<TableRow> rows;
  TableRow open_row{1};
  Index open_column = 0;

 private:
  static void end_cell(void* cell, size_t size, void* self) {
    auto& splitter = *static_cast<RowSplitter*>(self);
    splitter.open_row.append({static_cast<const char*>(cell), size});
    ++splitter.open_column;
  }

  static void end_row(int /*terminator*/, void* self) {
    auto& splitter = *static_cast<RowSplitter*>(self);
    if (splitter.open_row.width() > 0) splitter.rows.push_back(std::move(splitter.open_row));
    splitter.open_row = TableRow(splitter.line_ + 1);
    splitter.open_column = 0;
  }

  csv_parser parser_{};
  Index line_ = 0;
};

// The share of the first rows that `delimiter` splits into the same number of cells.
double evenness(std::string_view text, char delimiter) {
  RowSplitter splitter(delimiter);
  const bool is_valid = splitter.split(text, 50);
  std::map<Index, Index> rows_of_width;
  Index most = 0;
  for (const TableRow& row : splitter.rows) {
    if (row.width() > 1) most = std::max(most, ++rows_of_width[row.width()]);
  }
  return most / std::max(1.0, splitter.rows.size() + (is_valid ? 0.0 : 1.0));
}

// Commas also occur in prose and in decimals, so tabs and semicolons come first. Prose has
// semicolons too, but with a space after them.
char choose_delimiter(std::string_view text) {
  const double tabs = evenness(text, '\t');
  const double semicolons = evenness(text, ';');
  const double commas = evenness(text, ',');
  if (tabs > 0.5 || tabs > std::max(semicolons, commas)) return '\t';
  const bool may_be_prose = text.find("; ") == text.find(';');
  return semicolons > commas || (semicolons > 0.5 && !may_be_prose) ? ';' : ',';
}

// Cells are between spaces or in quotation marks. Words before a number are one name.
TableRow split_words(std::string_view line, Index number, bool joins_name) {
  TableRow row(number);
  std::string name;
  for (line = trimmed(line); !line.empty(); line = trimmed(line)) {
    const bool is_quoted = line.starts_with('"');
    if (is_quoted) line.remove_prefix(1);
    const std::string_view word = line.substr(0, line.find(is_quoted ? '"' : ' '));
    line.remove_prefix(std::min(word.size() + 1, line.size()));
    joins_name = joins_name && !is_quoted && !parse_number(word);
    if (joins_name) {
      name.append(word).append(" ");
      continue;
    }
    if (!name.empty()) row.append(std::exchange(name, ""));
    row.append(word);
  }
  return name.empty() ? row : split_words(name, number, false);
}

}  // namespace

void TableRow::append(std::string_view cell) {
  cell = trimmed(cell);
  cells_ += cell;
  ends_.push_back(cells_.size());
  if (!cell.empty()) width_ = std::ssize(ends_);
}

std::string_view TableRow::operator[](Index column) const {
  if (column >= width_) return {};
  const size_t start = column == 0 ? 0 : ends_[column - 1];
  return std::string_view(cells_).substr(start, ends_[column] - start);
}

std::vector<std::string> TableRow::cells() const {
  std::vector<std::string> cells;
  cells.reserve(width_);
  for (Index column = 0; column < width_; ++column) cells.emplace_back((*this)[column]);
  return cells;
}

std::string Table::place(const TableRow& row, Index column) const {
  return fmt::format("{}, line {}, column {}", source, row.line(), column + 1);
}

std::string Table::required_cell(const TableRow& row, Index column, std::string_view what) const {
  if (row[column].empty()) throw InputError("{}: the {} is missing", place(row, column), what);
  return std::string(row[column]);
}

Table parse_table(std::string_view text, const std::string& source) {
  // Excel takes a first line such as "sep=;" to name the delimiter.
  const bool names_delimiter = text.starts_with("sep=") && text.find('\n') == 5;
  Table table{source, names_delimiter ? text[4] : choose_delimiter(text)};
  RowSplitter splitter(table.delimiter);
  if (!splitter.split(text)) {
    throw InputError(
        "{}: a quotation mark is misplaced or never closed; a cell that holds one must be quoted, "
        "with the mark doubled",
        table.place(splitter.open_row, splitter.open_column));
  }
  table.rows = std::move(splitter.rows);
  if (names_delimiter && !table.rows.empty()) table.rows.erase(table.rows.begin());
  if (table.rows.empty()) throw InputError("{} is empty", source);
  return table;
}

Table parse_matrix(std::string_view text, const std::string& source) {
  const std::string_view body = trimmed(text);
  const std::string_view last = body.substr(body.rfind('\n') + 1);
  if (last.find_first_of(",;\t") != std::string_view::npos ||
      last.find(' ') == std::string_view::npos) {
    return parse_table(text, source);
  }
  const Index width = split_words(last, 0, true).width();
  Table table{source, ' '};
  for (Index number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const bool is_comment = line.starts_with('#');
    TableRow row = split_words(line.substr(is_comment ? 1 : 0), number, !is_comment);
    // Of comments, only a header is kept.
    if (is_comment ? table.rows.empty() && row.width() == width : row.width() > 0) {
      table.rows.push_back(std::move(row));
    }
  }
  if (table.rows.empty()) throw InputError("{} is empty", source);
  return table;
}

Table parse_lines(std::string_view text, const std::string& source) {
  Table table{source};
  for (Index line = 1; !text.empty(); ++line) {
    TableRow row(line);
    const std::string_view cell = take_line(text);
    row.append(cell.substr(0, cell.find('\n')));
    if (row.width() > 0) table.rows.push_back(std::move(row));
  }
  if (table.rows.empty()) throw InputError("{} is empty", source);
  return table;
}

std::vector<std::string> split_at(std::string_view text, std::string_view delimiters) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find_first_of(delimiters));
    if (!trimmed(piece).empty()) pieces.emplace_back(trimmed(piece));
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return pieces;
}

}  // namespace wac
