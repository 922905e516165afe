#include "host/io/labels.h"

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "host/core/error.h"
#include "host/io/array_file.h"
#include "host/io/names.h"
#include "host/io/number_text.h"
#include "host/io/pair_table.h"
#include "host/io/size_limits.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

bool is_list_entry(const ArrayEntry& entry) { return MatrixShape(entry.shape).is_list(); }

std::vector<std::string> numbers_as_labels(const RowSource& source, const std::string& name) {
  const Index count = source.rows() * source.cols();
  require_memory(count * (sizeof(double) + sizeof(std::string)), kMaxArrayBytes, name);
  Matrix values(source.rows(), source.cols());
  read_rows(source, 0, view_of(values));
  std::vector<std::string> labels;
  labels.reserve(count);
  for (const double value : std::span(values.data(), count)) {
    if (!is_exact_integer(value)) {
      throw InputError("{}: label {} (counting from 0) is {}, not a whole number below 2^53", name,
                       labels.size(), value);
    }
    labels.push_back(std::to_string(static_cast<Index>(value)));
  }
  return labels;
}

LabelList labels_in_array(const ArrayFile& file, const Location& location,
                          const std::string& usual_name) {
  const ArrayEntry entry = choose_entry(file, location, usual_name, is_list_entry);
  const std::string name = Location(location.path, entry.name).text();
  if (!is_list_entry(entry)) {
    throw InputError("{} is {}, but labels are one row or column", name, shape_text(entry.shape));
  }
  std::vector<std::string> labels =
      entry.type == ArrayEntry::kText
          ? file.texts(entry)
          : numbers_as_labels(*file.numbers(entry, kMaxArrayBytes), name);
  for (size_t i = 0; i < labels.size(); ++i) {
    labels[i] = std::string(trimmed(labels[i]));
    if (labels[i].empty()) throw InputError("{}: label {} (counting from 0) is empty", name, i);
  }
  RowKeys keys = path_keys(file, entry, std::ssize(labels));
  return {std::move(labels), std::move(keys), true};
}

void drop_unknown_header(LabelList& list, std::optional<Index> expected_rows) {
  std::vector<std::string>& labels = list.labels;
  if (list.has_header || !list.keys.empty() || expected_rows != std::ssize(labels) - 1 ||
      std::ranges::count(labels, labels.front()) > 1) {
    return;
  }
  labels.erase(labels.begin());
  simplify_numbered_names(labels);
}

LabelList read_list(const std::string& location, ListOf kind) {
  const Location place(location);
  const auto file = open_array_file(place.path);
  if (is_json_path(place.path)) {
    throw InputError("{} is JSON, from which only texts are read; save a name on each line",
                     place.path);
  }
  LabelList list =
      file ? labels_in_array(*file, place, kind == ListOf::kLabels ? "labels" : "classes")
           : parse_labels(read_text_file(place.path), place.path, place.name, kind);
  simplify_numbered_names(list.labels);
  return list;
}

// The number that a list gives each of its classes.
std::vector<std::string> class_numbers(const LabelList& list,
                                       const std::vector<std::string>& labels,
                                       const std::string& label_source, const std::string& source) {
  for (const RowKey& key : list.keys) {
    if (key.kind != RowKey::kIndex && std::ranges::all_of(key.names, is_whole_number))
      return key.names;
  }
  const auto has = [&](double number) {
    return std::ranges::any_of(
        labels, [&](const std::string& label) { return parse_number(label) == number; });
  };
  const bool starts_at_zero = has(0);
  if (starts_at_zero == has(list.labels.size())) {
    throw InputError(
        "{} gives classes by number, but not whether the first of {} is 0 or 1; put "
        "each class's number before its name",
        label_source, source);
  }
  std::vector<std::string> numbers;
  numbers.reserve(list.labels.size());
  for (size_t i = 0; i < list.labels.size(); ++i)
    numbers.push_back(std::to_string(starts_at_zero ? i : i + 1));
  return numbers;
}

}  // namespace

void simplify_numbered_names(std::vector<std::string>& names) {
  if (!std::ranges::all_of(names, is_whole_number)) return;
  for (std::string& name : names) {
    if (name.find('.') == std::string::npos) continue;
    name = std::to_string(static_cast<Index>(parse_number(name).value_or(0)));
  }
}

LabelList read_label_list(const std::string& location, std::optional<Index> expected_rows) {
  LabelList list = read_list(location, ListOf::kLabels);
  drop_unknown_header(list, expected_rows);
  return list;
}

std::vector<std::string> read_labels(const std::string& location) {
  return read_list(location, ListOf::kLabels).labels;
}

std::vector<std::string> ClassList::names_for(Index count) const {
  LabelList fitted = list;
  drop_unknown_header(fitted, count);
  return fitted.labels;
}

ClassList read_class_list(const std::string& location) {
  return {location.empty() ? LabelList() : read_list(location, ListOf::kClasses), location};
}

void name_numbered_labels(std::vector<std::string>& labels, const std::string& label_source,
                          const ClassList& classes) {
  const LabelList& list = classes.list;
  if (list.labels.empty() || !std::ranges::all_of(labels, is_whole_number) ||
      std::ranges::all_of(list.labels, is_whole_number)) {
    return;
  }
  const std::vector<std::string> numbers =
      class_numbers(list, labels, label_source, classes.source);
  std::map<std::optional<double>, std::string> names;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!names.emplace(parse_number(numbers[i]), list.labels[i]).second) {
      throw InputError("{} has the number {} twice", classes.source, numbers[i]);
    }
  }
  for (std::string& label : labels) {
    const auto name = names.find(parse_number(label));
    if (name == names.end()) {
      throw InputError("{} has no class numbered {}, which {} gives", classes.source, label,
                       label_source);
    }
    label = name->second;
  }
}

std::vector<std::string> read_names(const std::string& location) {
  std::vector<std::string> names;
  std::unordered_set<std::string> seen;
  LabelList list = read_list(location, ListOf::kClasses);
  for (std::string& name : list.labels) {
    if (seen.insert(name).second) names.push_back(std::move(name));
  }
  return names;
}

std::vector<ClassGroup> read_groups(const std::string& location) {
  const Location place(location);
  const Table table = parse_table(read_text_file(place.path), place.path);
  const PairTable pair = group_columns(table, place.name);
  std::vector<ClassGroup> groups;
  std::unordered_map<std::string, Index> line_of;
  for (const TableRow& row : pair.columns.rows) {
    groups.push_back({table.required_cell(row, pair.name, "class name"),
                      table.required_cell(row, pair.values.front(), "group")});
    const auto [first, is_new] = line_of.emplace(groups.back().name, row.line());
    if (!is_new) {
      throw InputError("{}: the class '{}' is on both line {} and line {}", place.path,
                       first->first, first->second, row.line());
    }
  }
  return groups;
}

}  // namespace wac
