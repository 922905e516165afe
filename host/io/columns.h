// A table as its header and the rows below, and which column holds what.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "host/io/row_keys.h"
#include "host/io/table.h"

namespace wac {

// A title and its notes take no more rows than this above a header.
inline constexpr Index kMaxTitleRows = 5;

// The first row near the top that has the headings of `choice`, as in FILE:HEADING,HEADING, or
// with no choice the first that `is_header`.
std::optional<Index> find_header(const Table& table, const std::string& choice,
                                 const std::function<bool(Index row)>& is_header);

struct Columns {
  // With no header every row is data, and every heading is empty.
  Columns(const Table& table, std::optional<Index> header);

  Index width() const { return std::ssize(headings); }
  std::vector<Index> where(const std::function<bool(Index column)>& predicate) const;
  std::vector<Index> headed(bool (*is_heading)(std::string_view)) const;
  // The columns of FILE:HEADING,HEADING, in that order.
  std::vector<Index> chosen(const std::string& choice) const;

  std::vector<std::string> cells(Index column) const;
  template <class Predicate>
  bool all_cells(Index column, Predicate predicate) const {
    return std::ranges::all_of(rows, [&](const TableRow& row) { return predicate(row[column]); });
  }
  bool has_repeats(Index column) const;
  bool names_photos(Index column) const;

  // Of columns with class headings, the one that is meant. Doubt is an InputError.
  std::optional<Index> class_column(const std::vector<Index>& candidates) const;
  // Those of the columns that may tell which image a row is of.
  RowKeys keys(const std::vector<Index>& candidates) const;

  // An InputError that any of the columns could hold `what`, and how to choose with FILE:`before`.
  [[noreturn]] void refuse_choice(const std::vector<Index>& candidates, std::string_view what,
                                  const std::string& before = "") const;
  void refuse_rows_wider_than(Index cells) const;

  const Table& table;
  bool has_header;
  std::vector<std::string> headings;
  std::span<const TableRow> rows;
};

}  // namespace wac
