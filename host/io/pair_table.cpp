#include "host/io/pair_table.h"

#include "host/core/error.h"
#include "host/io/headings.h"

namespace wac {
namespace {

struct ValueKind {
  const char* what;
  bool (*is_plain_heading)(std::string_view);
  bool (*is_heading)(std::string_view);
};

bool is_pair_header(const Table& table, Index r, const ValueKind& kind) {
  const std::vector<std::string> cells = table.rows[r].cells();
  const bool has_class = std::ranges::any_of(cells, is_class_heading);
  const bool has_value = std::ranges::any_of(cells, kind.is_heading);
  if (has_class && has_value) return true;
  // One known word is too little to discard full rows above it.
  const Index width = std::max<Index>(table.rows.back().width(), 2);
  return (has_class || has_value) && std::ssize(cells) >= width &&
         (r == 0 || table.rows[r - 1].width() < width);
}

// The columns, other than `taken`, that no heading marks as something else.
std::vector<Index> unexplained_columns(const Columns& columns, const std::vector<Index>& taken) {
  const auto is_free = [&](Index column) { return std::ranges::count(taken, column) == 0; };
  const std::vector<Index> unexplained = columns.where([&](Index column) {
    const std::string& heading = columns.headings[column];
    return is_free(column) && !is_index_heading(heading) && !is_id_heading(heading) &&
           !is_class_heading(heading) && !is_group_heading(heading);
  });
  return unexplained.empty() ? columns.where(is_free) : unexplained;
}

Index only_column(const Columns& columns, const std::vector<Index>& candidates,
                  std::string_view what, const std::string& before = "") {
  if (candidates.empty()) throw InputError("{} has no column for {}", columns.table.source, what);
  if (candidates.size() > 1) columns.refuse_choice(candidates, what, before);
  return candidates.front();
}

PairTable find_pair(const Table& table, const std::string& choice, const ValueKind& kind) {
  PairTable pair{
      {table, find_header(table, choice, [&](Index r) { return is_pair_header(table, r, kind); })}};
  const Columns& columns = pair.columns;
  columns.refuse_rows_wider_than(columns.has_header ? columns.width() : 2);
  if (!columns.has_header) return pair;

  const std::vector<Index> chosen = columns.chosen(choice);
  std::vector<Index> values = columns.headed(kind.is_plain_heading);
  if (values.empty()) values = columns.headed(kind.is_heading);
  const std::optional<Index> name =
      chosen.empty() ? columns.class_column(columns.headed(is_class_heading)) : chosen.front();
  pair.name =
      name ? *name : only_column(columns, unexplained_columns(columns, values), "the classes");
  std::erase(values, pair.name);
  if (values.empty()) values = unexplained_columns(columns, {pair.name});
  pair.values =
      chosen.size() > 1
          ? std::vector(chosen.begin() + 1, chosen.end())
          : std::vector{only_column(columns, values, kind.what, columns.headings[pair.name] + ",")};
  return pair;
}

// Whether the first text is a few words above much longer ones, as a heading is.
bool starts_with_heading(std::span<const TableRow> rows) {
  constexpr size_t kLongestTextHeading = 40;
  const std::string_view first = rows.front()[1];
  const auto words = [](std::string_view text) { return std::ranges::count(text, ' ') + 1; };
  if (first.empty() || first.size() > kLongestTextHeading || words(first) > 4 ||
      first.ends_with('.')) {
    return false;
  }
  Index longer = 0;
  for (const TableRow& row : rows.subspan(1)) {
    if (row[0] == rows.front()[0]) return false;
    longer += words(row[1]) >= 2 * words(first) || row[1].size() >= 3 * first.size() ? 1 : 0;
  }
  return longer > 0 && 4 * longer >= 3 * (std::ssize(rows) - 1);
}

// A column with a name for each row, if the classes are taxonomic ones or all the same.
std::optional<Index> finer_than_classes(const PairTable& pair) {
  const Columns& columns = pair.columns;
  const std::string_view first = columns.rows.front()[pair.name];
  const bool has_one_class =
      columns.rows.size() > 1 &&
      columns.all_cells(pair.name, [&](std::string_view cell) { return cell == first; });
  if (!has_one_class && !is_taxonomic_class(first)) return std::nullopt;
  for (const Index column : unexplained_columns(columns, {pair.name, pair.values.front()})) {
    const std::string& heading = columns.headings[column];
    if (!columns.has_repeats(column) && !is_index_heading(heading) && !is_id_heading(heading)) {
      return column;
    }
  }
  return std::nullopt;
}

}  // namespace

PairTable text_columns(const Table& table, const std::string& choice) {
  PairTable pair = find_pair(table, choice, {"the texts", is_plain_text_heading, is_text_heading});
  const TableRow& first = pair.columns.rows.front();
  if (!pair.columns.has_header && starts_with_heading(pair.columns.rows)) {
    throw InputError(
        "{0}, line {1}: '{2}' and '{3}' look like headings. If they are, give '{0}:{2},{3}'; if "
        "not, add the header 'class{4}text'",
        table.source, first.line(), first[0], first[1], table.delimiter);
  }
  if (const auto finer = choice.empty() ? finer_than_classes(pair) : std::nullopt) {
    pair.columns.refuse_choice({pair.name, *finer}, "the classes");
  }
  return pair;
}

PairTable group_columns(const Table& table, const std::string& choice) {
  return find_pair(table, choice, {"the groups", is_group_heading, is_group_heading});
}

}  // namespace wac
