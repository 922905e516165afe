#include "host/io/keyed_array.h"

#include "host/core/error.h"
#include "host/io/array_file.h"
#include "host/io/names.h"
#include "host/io/number_table.h"
#include "host/io/size_limits.h"

namespace wac {
namespace {

bool is_number_matrix(const ArrayEntry& entry) {
  return entry.type != ArrayEntry::kText && !MatrixShape(entry.shape).is_list();
}

}  // namespace

KeyedArray open_keyed_array(const std::string& location, const std::string& usual_name,
                            Index memory_limit, Monitor& monitor) {
  const Location place(location);
  const auto file = open_array_file(place.path);
  if (!file) {
    NumberTable table = read_number_table(place, RowNames::kOptional, memory_limit);
    warn_of_ignored_columns(table.ignored, place.path, monitor);
    return {
        Array::own(std::move(table.values), place.path).with_column_names(std::move(table.columns)),
        std::move(table.keys)};
  }
  const ArrayEntry entry = choose_entry(*file, place, usual_name, is_number_matrix);
  const std::string name = Location(place.path, entry.name).text();
  if (entry.type == ArrayEntry::kText) throw InputError("{} holds text, not numbers", name);
  const Array values(file->numbers(entry, memory_limit), name);
  return {values, path_keys(*file, entry, values.rows())};
}

Array open_array(const std::string& location, const std::string& usual_name, Index memory_limit) {
  Monitor silent;
  return open_keyed_array(location, usual_name, memory_limit, silent).values;
}

std::vector<ArrayEntry> list_arrays(const std::string& path) {
  if (const auto file = open_array_file(path)) return file->entries();
  const Array table = open_array(path, "", kMaxArrayBytes);
  return {{.shape = {table.rows(), table.cols()}, .type = "float64"}};
}

void warn_of_ignored_columns(const std::vector<std::string>& columns, const std::string& source,
                             Monitor& monitor) {
  if (columns.empty()) return;
  monitor.warn(fmt::format("{}: left out the column{} {}, holding text or row numbers", source,
                           columns.size() == 1 ? "" : "s", quoted_list(columns)));
}

std::string sibling_array(const std::string& location, const std::string& name) {
  const std::string path = Location(location).path;
  const auto file = open_array_file(path);
  const bool has_it = file && std::ranges::count(file->entries(), name, &ArrayEntry::name) > 0;
  return has_it ? Location(path, name).text() : "";
}

}  // namespace wac
