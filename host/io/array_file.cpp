#include "host/io/array_file.h"

#include <algorithm>
#include <filesystem>

#include "host/core/error.h"
#include "host/core/module.h"
#include "host/io/foreign_formats.h"
#include "host/io/matlab/module.h"
#include "host/io/numpy_files.h"
#include "host/io/size_limits.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

struct ArrayFormat {
  std::string_view signature;
  std::string_view extension;
  std::unique_ptr<ArrayFile> (*own_opener)(const std::string& path);
  const char* opener_in_module;

  std::unique_ptr<ArrayFile> open(const std::string& path) const {
    if (own_opener != nullptr) return own_opener(path);
    void* opener = module_symbol(kMatlabModule, opener_in_module);
    return std::unique_ptr<ArrayFile>(reinterpret_cast<ArrayFileOpener*>(opener)(path));
  }
};

constexpr ArrayFormat kArrayFormats[] = {{"\x93NUMPY", ".npy", open_npy_file},
                                         {"PK\x03\x04", ".npz", open_npz_file},
                                         {"MATLAB 5.0", ".mat", nullptr, "wac_open_matlab"},
                                         {"MATLAB 7.3", ".mat", nullptr, "wac_open_matlab73"},
                                         {"\x89HDF", ".h5", nullptr, "wac_open_hdf5"},
                                         {"\x89HDF", ".hdf5", nullptr, "wac_open_hdf5"}};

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

}  // namespace

Location::Location(const std::string& location) : path(location) {
  std::error_code ignored;
  size_t colon = location.rfind(':');
  if (colon == std::string::npos || std::filesystem::exists(location, ignored)) return;
  // A heading may hold colons too.
  for (size_t at = colon; at != std::string::npos && at > 0; at = location.rfind(':', at - 1)) {
    if (!std::filesystem::exists(location.substr(0, at), ignored)) continue;
    colon = at;
    break;
  }
  path = location.substr(0, colon);
  name = location.substr(colon + 1);
}

std::unique_ptr<ArrayFile> open_array_file(const std::string& path) {
  // Looking into a pipe would use up its first bytes.
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) return nullptr;
  const ByteSource file = ByteSource::open(path);
  const std::string start = file.read(0, std::min<Index>(file.size(), kSignatureBytes));
  refuse_foreign_format(start, path);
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

RowKeys path_keys(const ArrayFile& file, const ArrayEntry& entry, Index rows) {
  for (const ArrayEntry& other : file.entries()) {
    if (other.name != "paths" || other.name == entry.name || other.type != ArrayEntry::kText ||
        !other.problem.empty()) {
      continue;
    }
    std::vector<std::string> paths = file.texts(other);
    if (std::ssize(paths) != rows) break;
    return {{RowKey::kPhoto, std::move(paths)}};
  }
  return {};
}

}  // namespace wac
