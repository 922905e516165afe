#include "host/io/columns.h"

#include <unordered_set>

#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/io/headings.h"
#include "host/io/names.h"
#include "host/io/number_text.h"

namespace wac {
namespace {

// Empty unless all are there. A heading may itself hold a comma.
std::vector<Index> places_of_choice(const std::vector<std::string>& headings,
                                    const std::string& choice) {
  for (const std::vector<std::string>& wanted : {std::vector{choice}, split_at(choice, ",")}) {
    std::vector<Index> places;
    for (const std::string& heading : wanted) {
      auto found = std::ranges::find(headings, heading);
      if (found == headings.end())
        found = std::ranges::find(headings, folded_name(heading), folded_name);
      if (found != headings.end()) places.push_back(found - headings.begin());
    }
    if (places.size() == wanted.size()) return places;
  }
  return {};
}

size_t count_different(const Columns& columns, Index column) {
  std::unordered_set<std::string_view> different;
  for (const TableRow& row : columns.rows) different.insert(row[column]);
  return different.size();
}

}  // namespace

std::optional<Index> find_header(const Table& table, const std::string& choice,
                                 const std::function<bool(Index row)>& is_header) {
  for (Index r = 0; r < std::min(std::ssize(table.rows), kMaxTitleRows + 1); ++r) {
    if (choice.empty() ? is_header(r) : !places_of_choice(table.rows[r].cells(), choice).empty()) {
      return r;
    }
  }
  if (choice.empty()) return std::nullopt;
  throw InputError("{} has no column headed '{}'; it starts with {}", table.source, choice,
                   quoted_list(table.rows.front().cells()));
}

Columns::Columns(const Table& table, std::optional<Index> header)
    : table(table),
      has_header(header.has_value()),
      headings(header ? table.rows[*header].cells()
                      : std::vector<std::string>(table.rows.front().width())),
      rows(std::span(table.rows).subspan(header.value_or(-1) + 1)) {
  if (rows.empty()) throw InputError("{} has a header and no rows", table.source);
}

std::vector<Index> Columns::where(const std::function<bool(Index column)>& predicate) const {
  return indices_where(width(), predicate);
}

std::vector<Index> Columns::headed(bool (*is_heading)(std::string_view)) const {
  return where([&](Index column) { return is_heading(headings[column]); });
}

std::vector<Index> Columns::chosen(const std::string& choice) const {
  return choice.empty() ? std::vector<Index>() : places_of_choice(headings, choice);
}

std::vector<std::string> Columns::cells(Index column) const {
  std::vector<std::string> cells;
  cells.reserve(rows.size());
  for (const TableRow& row : rows) cells.emplace_back(row[column]);
  return cells;
}

bool Columns::has_repeats(Index column) const {
  std::unordered_set<std::string_view> seen;
  return !all_cells(column, [&](std::string_view cell) { return seen.insert(cell).second; });
}

bool Columns::names_photos(Index column) const {
  const auto sample = rows.first(std::min<size_t>(rows.size(), 100));
  const auto is_photo = [&](const TableRow& row) { return is_photo_name(row[column]); };
  return 2 * std::ranges::count_if(sample, is_photo) > std::ssize(sample);
}

std::optional<Index> Columns::class_column(const std::vector<Index>& candidates) const {
  if (candidates.empty()) return std::nullopt;
  if (candidates.size() == 1) return candidates.front();
  std::vector<Index> plain = candidates;
  std::erase_if(plain, [&](Index column) { return !is_plain_class_heading(headings[column]); });
  // A finer column beside it suggests that "class" is the taxonomic rank.
  const auto is_finer = [&](Index column) {
    return count_different(*this, column) > count_different(*this, plain.front());
  };
  if (plain.size() != 1 || is_taxonomic_class(rows.front()[plain.front()]) ||
      std::ranges::any_of(candidates, is_finer)) {
    refuse_choice(candidates, "the classes");
  }
  return plain.front();
}

RowKeys Columns::keys(const std::vector<Index>& candidates) const {
  const auto is_name = [](std::string_view cell) {
    return is_whole_number(cell) || !(parse_number(cell) || parse_number(cell, ','));
  };
  RowKeys keys;
  for (const Index column : candidates) {
    const std::string& heading = headings[column];
    const bool is_index = has_header && is_index_heading(heading);
    if (names_photos(column)) {
      keys.push_back({RowKey::kPhoto, cells(column)});
    } else if (is_index && all_cells(column, is_whole_number)) {
      keys.push_back({RowKey::kIndex, cells(column)});
    } else if (is_row_heading(heading)) {
      keys.push_back({RowKey::kId, cells(column)});
    } else if (all_cells(column, is_name) && !has_repeats(column)) {
      keys.push_back(
          {is_index || is_id_heading(heading) ? RowKey::kId : RowKey::kOther, cells(column)});
    }
  }
  std::ranges::stable_sort(keys, {}, &RowKey::kind);
  return keys;
}

void Columns::refuse_choice(const std::vector<Index>& candidates, std::string_view what,
                            const std::string& before) const {
  throw InputError("{0}: {1} could {2} hold {3}; choose one with '{0}:{4}{5}'", table.source,
                   quoted_list(pick(headings, candidates)), candidates.size() == 2 ? "both" : "all",
                   what, before, headings[candidates.back()]);
}

void Columns::refuse_rows_wider_than(Index cells) const {
  for (const TableRow& row : rows) {
    if (row.width() <= cells) continue;
    throw InputError(
        "{}: there are {} cells, not {}; quote a cell that holds '{}', or name the columns in a "
        "header, with 'class' over the classes",
        table.place(row, cells), row.width(), cells, table.delimiter);
  }
}

}  // namespace wac
