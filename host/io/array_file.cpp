#include "host/io/array_file.h"

#include <algorithm>
#include <filesystem>

#include "host/core/error.h"
#include "host/core/module.h"
#include "host/io/array.h"
#include "host/io/matlab/module.h"
#include "host/io/number_table.h"
#include "host/io/numpy_files.h"
#include "host/io/size_limits.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

std::unique_ptr<ArrayFile> open_in_module(const char* opener, const std::string& path) {
  const auto open = reinterpret_cast<ArrayFileOpener*>(module_symbol(kMatlabModule, opener));
  return std::unique_ptr<ArrayFile>(open(path));
}

struct ArrayFormat {
  std::string_view signature;
  std::string_view extension;
  std::unique_ptr<ArrayFile> (*open)(const std::string& path);
};

std::unique_ptr<ArrayFile> open_matlab(const std::string& path) {
  return open_in_module("wac_open_matlab", path);
}

std::unique_ptr<ArrayFile> open_hdf5(const std::string& path) {
  return open_in_module("wac_open_hdf5", path);
}

constexpr ArrayFormat kArrayFormats[] = {
    {"\x93NUMPY", ".npy", open_npy_file}, {"PK\x03\x04", ".npz", open_npz_file},
    {"MATLAB 5.0", ".mat", open_matlab},  {"MATLAB 7.3", ".mat", open_matlab},
    {"\x89HDF", ".h5", open_hdf5},        {"\x89HDF", ".hdf5", open_hdf5}};

std::string entries_text(const std::vector<ArrayEntry>& entries) {
  constexpr size_t kShown = 12;
  std::string text;
  for (size_t i = 0; i < std::min(entries.size(), kShown); ++i) {
    text += fmt::format("{}{} ({}, {})", i == 0 ? "" : ", ", entries[i].name,
                        shape_text(entries[i].shape), entries[i].type);
  }
  if (entries.size() > kShown) text += fmt::format(" and {} more", entries.size() - kShown);
  return entries.empty() ? "nothing" : text;
}

bool is_number_matrix(const ArrayEntry& entry) {
  return entry.type != ArrayEntry::kText && !MatrixShape(entry.shape).is_list();
}

}  // namespace

Location::Location(const std::string& location) : path(location) {
  std::error_code ignored;
  const size_t colon = location.rfind(':');
  if (colon == std::string::npos || std::filesystem::exists(location, ignored)) return;
  path = location.substr(0, colon);
  name = location.substr(colon + 1);
}

std::unique_ptr<ArrayFile> open_array_file(const std::string& path) {
  // Looking into a pipe would use up its first bytes.
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) return nullptr;
  const ByteSource file = ByteSource::open(path);
  const std::string start = file.read(0, std::min<Index>(file.size(), 16));
  for (const ArrayFormat& format : kArrayFormats) {
    if (start.starts_with(format.signature)) return format.open(path);
  }
  // The reader that the name promises can best say what is wrong with the file.
  for (const ArrayFormat& format : kArrayFormats) {
    if (lower_extension(path) == format.extension) return format.open(path);
  }
  return nullptr;
}

ArrayEntry choose_entry(const ArrayFile& file, const Location& location,
                        const std::string& usual_name, bool (*suits)(const ArrayEntry&)) {
  const std::vector<ArrayEntry> entries = file.entries();
  auto chosen = std::ranges::find(entries, location.name.empty() ? usual_name : location.name,
                                  &ArrayEntry::name);
  if (chosen == entries.end() && !location.name.empty()) {
    throw InputError("{} has no array named '{}'; it holds {}", location.path, location.name,
                     entries_text(entries));
  }
  if (entries.size() == 1) chosen = entries.begin();
  if (chosen == entries.end()) {
    const auto is_candidate = [&](const ArrayEntry& e) { return e.problem.empty() && suits(e); };
    if (std::ranges::count_if(entries, is_candidate) != 1) {
      throw InputError("{0} holds {1}; choose an array with {0}:NAME", location.path,
                       entries_text(entries));
    }
    chosen = std::ranges::find_if(entries, is_candidate);
  }
  if (!chosen->problem.empty()) {
    throw InputError("{} ({}, {}) cannot be used: {}", Location(location.path, chosen->name).text(),
                     shape_text(chosen->shape), chosen->type, chosen->problem);
  }
  return *chosen;
}

Array open_array(const std::string& location, const std::string& usual_name, Index memory_limit) {
  const Location place(location);
  const auto file = open_array_file(place.path);
  if (!file) {
    if (!place.name.empty()) {
      throw InputError("{} is a table, so it has no array named '{}'", place.path, place.name);
    }
    NumberTable table = read_number_table(place.path, RowNames::kOptional, memory_limit);
    return Array::own(std::move(table.values), place.path)
        .with_column_names(std::move(table.columns));
  }
  const ArrayEntry entry = choose_entry(*file, place, usual_name, is_number_matrix);
  const std::string name = Location(place.path, entry.name).text();
  if (entry.type == ArrayEntry::kText) throw InputError("{} holds text, not numbers", name);
  return {file->numbers(entry, memory_limit), name};
}

std::vector<ArrayEntry> list_arrays(const std::string& path) {
  if (const auto file = open_array_file(path)) return file->entries();
  const Matrix values = read_number_table(path, RowNames::kOptional, kMaxArrayBytes).values;
  return {{.shape = {values.rows(), values.cols()}, .type = "float64"}};
}

}  // namespace wac
