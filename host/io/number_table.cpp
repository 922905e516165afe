#include "host/io/number_table.h"

#include <algorithm>
#include <filesystem>

#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/io/headings.h"
#include "host/io/names.h"
#include "host/io/number_cells.h"
#include "host/io/number_text.h"
#include "host/io/size_limits.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

// Fewer numbers than these may count up by chance.
constexpr size_t kFewestColumnNumbers = 4;
constexpr size_t kFewestRowNumbers = 8;

bool is_word(std::string_view cell) { return !parse_decimal(cell); }

bool heads_no_feature(std::string_view heading) {
  return is_index_heading(heading) || is_id_heading(heading) || is_class_heading(heading) ||
         folded_name(heading) == "target";
}

bool is_number_header(const Table& table, Index r) {
  const TableRow& row = table.rows[r];
  if (is_class_heading(row[0])) return true;
  const TableRow& last = table.rows.back();
  std::vector<std::string> numbers;
  std::vector<std::string_view> words;
  bool has_value = false;
  for (Index column = 0; column < row.width(); ++column) {
    const bool is_value =
        !is_word(row[column]) || (parse_truth(row[column]) && parse_truth(last[column]));
    has_value |= is_value && (column > 0 || row.width() == 1);
    is_value ? void(numbers.emplace_back(row[column])) : words.push_back(row[column]);
  }
  if (!has_value) return true;
  // pandas numbers the columns that have no names.
  if (!words.empty() && std::ranges::all_of(words, heads_no_feature)) {
    return counts_up(numbers) || (row[0].empty() && std::ranges::all_of(numbers, is_whole_number));
  }
  return numbers.size() >= kFewestColumnNumbers && counts_up(numbers) && numbers.front() == "0";
}

// A title is narrower than the numbers; anything else is left to be refused as data.
Columns split_number_header(const Table& table, const std::string& choice) {
  const Index width = table.rows.back().width();
  const auto first_full_row =
      std::ranges::find_if(table.rows, [&](const TableRow& row) { return row.width() >= width; });
  const auto header = find_header(table, choice, [&](Index r) {
    return r == first_full_row - table.rows.begin() && is_number_header(table, r);
  });
  // R writes no heading over the row names.
  const bool lacks_first_heading = !header && width > 2 && table.rows[0].width() == width - 1 &&
                                   std::ranges::all_of(table.rows[0].cells(), is_word);
  Columns columns(table, lacks_first_heading ? 0 : header);
  if (lacks_first_heading) columns.headings.emplace(columns.headings.begin());
  // numpy.savetxt writes its header as a comment.
  if (columns.headings[0].starts_with("# ")) columns.headings[0].erase(0, 2);
  for (const TableRow& row : columns.rows) {
    if (row.width() <= columns.width()) continue;
    throw InputError("{}, line {}: there are {} cells, but line {} has {}", table.source,
                     row.line(), row.width(), table.rows[header.value_or(0)].line(),
                     columns.width());
  }
  return columns;
}

bool is_text_column(const Columns& columns, Index column) {
  return columns.all_cells(column, is_word) &&
         !columns.all_cells(
             column, [](std::string_view cell) { return cell.empty() || parse_truth(cell); });
}

// "12 cm" and "5%" are numbers that cannot be read, and must not pass for text.
bool holds_quantities(const Columns& columns, Index column) {
  return !columns.names_photos(column) && columns.all_cells(column, [](std::string_view cell) {
    const size_t start = cell.find_first_not_of("+-(<>~$€£ ");
    return start == std::string_view::npos || (cell[start] >= '0' && cell[start] <= '9');
  });
}

bool holds_ids(const Columns& columns, Index column) {
  return columns.all_cells(column, is_whole_number) && !columns.has_repeats(column);
}

Index find_class_names(const Columns& columns) {
  // Among counts of words, "name" and "species" head features.
  const std::vector<Index> headed = columns.where([&](Index column) {
    return is_class_heading(columns.headings[column]) &&
           (column == 0 || !columns.has_repeats(column) || is_text_column(columns, column));
  });
  if (const auto column = columns.class_column(headed)) return *column;
  const std::vector<Index> texts = columns.where([&](Index column) {
    return is_text_column(columns, column) && !columns.has_repeats(column) &&
           (column == 0 || !holds_quantities(columns, column));
  });
  if (std::ranges::any_of(columns.cells(0), is_word)) return 0;
  if (!texts.empty()) return texts.front();
  if (holds_ids(columns, 0)) return 0;
  const auto fraction = std::ranges::find_if(
      columns.rows, [](const TableRow& row) { return !is_whole_number(row[0]); });
  const TableRow& row = fraction == columns.rows.end() ? columns.rows.front() : *fraction;
  throw InputError(
      "{}: '{}' is a number where a class name belongs; name the rows with --class-names, or add a "
      "column headed 'class'",
      columns.table.place(row, 0), row[0]);
}

enum class ColumnRole { kFeature, kDeclaredName, kIgnored };

ColumnRole role_of(const Columns& columns, Index column, std::optional<Index> names,
                   RowNames row_names) {
  if (column == names) return ColumnRole::kDeclaredName;
  const std::string& heading = columns.headings[column];
  if (columns.all_cells(column, [](std::string_view cell) { return cell.empty(); })) {
    return heading.empty() ? ColumnRole::kDeclaredName : ColumnRole::kIgnored;
  }
  if (columns.has_header && heads_no_feature(heading)) {
    const auto is_name = [](std::string_view cell) {
      return is_word(cell) || is_whole_number(cell) ||
             cell.find_first_of(".,") == std::string_view::npos;
    };
    const bool may_count_words = row_names == RowNames::kRequired && !is_id_heading(heading) &&
                                 !is_text_column(columns, column) && columns.has_repeats(column);
    if (columns.all_cells(column, is_name) && !may_count_words) return ColumnRole::kDeclaredName;
  }
  if (is_text_column(columns, column)) {
    if (columns.names_photos(column) || (column == 0 && !names)) return ColumnRole::kDeclaredName;
    return holds_quantities(columns, column) ? ColumnRole::kFeature : ColumnRole::kIgnored;
  }
  const bool numbers_rows =
      column == 0 && columns.width() > 1 &&
      ((columns.rows.size() >= kFewestRowNumbers && counts_up(columns.cells(0))) ||
       (!columns.has_header && columns.width() > 2 && is_text_column(columns, 1) &&
        holds_ids(columns, 0)));
  return numbers_rows ? ColumnRole::kIgnored : ColumnRole::kFeature;
}

}  // namespace

NumberTable numbers_of(const Table& table, RowNames row_names, const std::string& choice) {
  const Columns columns = split_number_header(table, choice);
  std::optional<Index> names;
  if (!choice.empty()) {
    names = columns.chosen(choice).front();
  } else if (row_names == RowNames::kRequired) {
    names = find_class_names(columns);
  }

  NumberTable numbers;
  std::vector<Index> features;
  std::vector<Index> others;
  for (Index column = 0; column < columns.width(); ++column) {
    const ColumnRole role = role_of(columns, column, names, row_names);
    (role == ColumnRole::kFeature ? features : others).push_back(column);
    if (role != ColumnRole::kIgnored) continue;
    numbers.ignored.push_back(columns.has_header ? columns.headings[column]
                                                 : std::to_string(column + 1));
  }
  if (features.empty()) {
    throw InputError("{} has no columns of numbers separated by commas, semicolons, tabs or spaces",
                     table.source);
  }
  if (const TableRow& last = columns.rows.back(); !others.empty()) {
    for (const Index column : {others.front(), names.value_or(others.front())}) {
      if (!is_summary_heading(last[column])) continue;
      throw InputError("{}: '{}' looks like a summary of the rows above; remove or rename the row",
                       table.place(last, column), last[column]);
    }
  }
  numbers.values = read_numbers(columns, features);
  numbers.columns = pick(columns.headings, features);
  if (!columns.has_header || counts_up(numbers.columns)) numbers.columns.clear();
  if (!names) {
    numbers.keys = columns.keys(others);
    return numbers;
  }
  for (const TableRow& row : columns.rows)
    numbers.names.push_back(table.required_cell(row, *names, "name"));
  if (row_names == RowNames::kOptional) {
    numbers.keys = {
        {columns.names_photos(*names) ? RowKey::kPhoto : RowKey::kId, std::move(numbers.names)}};
  }
  return numbers;
}

NumberTable read_number_table(const Location& location, RowNames row_names, Index memory_limit) {
  // The text, its cells and the numbers are held together for a moment.
  constexpr Index kBytesPerByte = 4;
  const std::string& path = location.path;
  std::error_code has_no_size;
  const auto size = static_cast<Index>(std::filesystem::file_size(path, has_no_size));
  if (!has_no_size) require_memory(kBytesPerByte * size, memory_limit, path);
  if (is_json_path(path)) {
    throw InputError("{} is JSON, from which only texts are read; save the numbers with numpy.save",
                     path);
  }
  return numbers_of(parse_matrix(read_text_file(path), path), row_names, location.name);
}

}  // namespace wac
