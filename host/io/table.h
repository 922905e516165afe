// CSV and TSV as spreadsheets and people save them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/view.h"

namespace wac {

// Cells are kept end to end, because a table of features has millions.
class TableRow {
 public:
  explicit TableRow(Index line) : line_(line) {}

  void append(std::string_view cell);

  Index line() const { return line_; }
  // Up to the last cell that is not empty.
  Index width() const { return width_; }
  std::vector<std::string> cells() const;
  // Empty beyond the width.
  std::string_view operator[](Index column) const;

 private:
  Index line_;
  Index width_ = 0;
  std::string cells_;
  std::vector<std::uint32_t> ends_;
};

// Has no blank rows, and no white space around cells.
struct Table {
  std::string source;
  char delimiter = ',';
  std::vector<TableRow> rows;

  // "FILE, line 3, column 2", for messages.
  std::string place(const TableRow& row, Index column) const;
  // A cell, or an InputError saying that `what` is missing there.
  std::string required_cell(const TableRow& row, Index column, std::string_view what) const;
};

// Takes the text as decode_text() gives it. The delimiter is a tab, a semicolon or a comma.
Table parse_table(std::string_view text, const std::string& source);
// The same, or cells between spaces if the last line has no other delimiter.
Table parse_matrix(std::string_view text, const std::string& source);
// A table of one column: a cell for each line.
Table parse_lines(std::string_view text, const std::string& source);

// The pieces between any of the delimiters, trimmed, without the empty ones.
std::vector<std::string> split_at(std::string_view text, std::string_view delimiters);

}  // namespace wac
