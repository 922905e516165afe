#include "host/io/label_table.h"

#include "host/core/error.h"
#include "host/io/columns.h"
#include "host/io/headings.h"
#include "host/io/number_text.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

bool is_label_header(const Table& table, Index r) {
  const TableRow& row = table.rows[r];
  const TableRow& last = table.rows.back();
  const TableRow& next = table.rows[std::min(r + 1, std::ssize(table.rows) - 1)];
  if (row.width() < std::min(next.width(), last.width())) return false;
  const std::vector<std::string> cells = row.cells();
  if (std::ranges::any_of(cells, is_photo_name)) return false;
  for (Index c = 0; c < row.width(); ++c) {
    const auto repeats = [&](const TableRow& other) { return other[c] == row[c]; };
    const bool heads_rows =
        last.width() > 1 &&
        (is_id_heading(row[c]) || is_index_heading(row[c]) || is_photo_name(next[c]));
    if ((heads_rows || is_class_heading(row[c])) &&
        std::ranges::count_if(table.rows, repeats) == 1) {
      return true;
    }
  }
  return false;
}

Index find_label_column(const Columns& columns) {
  if (columns.width() == 1) return 0;
  const auto headed = columns.class_column(columns.where(
      [&](Index c) { return is_class_heading(columns.headings[c]) && !columns.names_photos(c); }));
  if (headed) return *headed;
  const std::vector<Index> others = columns.where([&](Index c) {
    const std::string& heading = columns.headings[c];
    if (columns.names_photos(c)) return false;
    if (columns.has_header) return !is_row_heading(heading) && !is_index_heading(heading);
    return c > 0 || !columns.all_cells(0, is_whole_number) || columns.has_repeats(0);
  });
  if (others.size() == 1) return others.front();
  if (!columns.has_header) columns.refuse_rows_wider_than(1);
  columns.refuse_choice(others.empty() ? columns.where([](Index) { return true; }) : others,
                        "the classes");
}

LabelList labels_in_table(const Table& table, const std::string& choice) {
  const Columns columns(
      table, find_header(table, choice, [&](Index r) { return is_label_header(table, r); }));
  columns.refuse_rows_wider_than(columns.width());
  const std::vector<Index> chosen = columns.chosen(choice);
  const Index classes = chosen.empty() ? find_label_column(columns) : chosen.front();
  LabelList list{.has_header = columns.has_header};
  list.labels.reserve(columns.rows.size());
  for (const TableRow& row : columns.rows) {
    list.labels.push_back(table.required_cell(row, classes, "class name"));
  }
  if (chosen.size() > 1) {
    list.keys = {
        {columns.names_photos(chosen[1]) ? RowKey::kPhoto : RowKey::kId, columns.cells(chosen[1])}};
  } else {
    list.keys = columns.keys(columns.where([&](Index c) { return c != classes; }));
  }
  return list;
}

// Whether lines are cells: a header with a class heading, or photos beside something else.
bool is_plainly_table(const Table& lines) {
  const auto has_cell = [](const TableRow& line, bool (*is_wanted)(std::string_view)) {
    const std::vector<std::string> cells = split_at(line[0], ",;\t\"");
    return cells.size() > 1 && std::ranges::any_of(cells, is_wanted);
  };
  return has_cell(lines.rows.back(), is_photo_name) ||
         (has_cell(lines.rows.front(), is_class_heading) &&
          lines.rows.back()[0].find_first_of(",;\t") != std::string_view::npos);
}

// Lines such as "7 Blue Jay" or "a/1.jpg 3" as two columns; nothing unless every line is one.
std::optional<Table> split_leading_keys(const Table& lines, ListOf kind) {
  constexpr std::string_view kBlanks = " \t";
  const auto key_length = [&](std::string_view line) {
    size_t end = line.find_first_of(kBlanks);
    for (size_t at = end; at != std::string_view::npos; at = line.find_first_of(kBlanks, at + 1)) {
      if (is_photo_name(line.substr(0, at))) return at;
    }
    return line.find_first_not_of("0123456789") == end ? end : std::string_view::npos;
  };
  Table table{lines.source, ' '};
  for (const TableRow& line : lines.rows) {
    const size_t length = key_length(line[0]);
    if (length == std::string_view::npos) return std::nullopt;
    TableRow& row = table.rows.emplace_back(line.line());
    row.append(line[0].substr(0, length));
    row.append(line[0].substr(length));
  }
  const Columns columns(table, std::nullopt);
  if (columns.names_photos(0)) return table;
  if (columns.has_repeats(0)) return std::nullopt;
  const bool has_tabs = lines.rows.front()[0].find('\t') != std::string_view::npos;
  const bool counts = table.rows.size() > 1 && counts_up(columns.cells(0));
  const bool is_numbered = kind == ListOf::kLabels ? counts || columns.has_repeats(1)
                                                   : counts && !columns.has_repeats(1);
  return has_tabs || is_numbered ? std::optional(std::move(table)) : std::nullopt;
}

}  // namespace

LabelList parse_labels(std::string_view text, const std::string& source, const std::string& choice,
                       ListOf kind) {
  const std::string extension = lower_extension(source);
  if (extension == ".csv" || extension == ".tsv")
    return labels_in_table(parse_table(text, source), choice);
  const Table lines = parse_lines(text, source);
  if (is_plainly_table(lines) ||
      (!choice.empty() && lines.rows.front()[0].find_first_of(",;\t") != std::string_view::npos)) {
    return labels_in_table(parse_table(text, source), choice);
  }
  const std::optional<Table> keyed = split_leading_keys(lines, kind);
  return labels_in_table(keyed ? *keyed : lines, choice);
}

}  // namespace wac
