// What every format of arrays offers, and the choice of a format and of an array in it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/io/array_entry.h"
#include "host/io/row_keys.h"
#include "host/io/row_source.h"

namespace wac {

class ArrayFile {
 public:
  virtual ~ArrayFile() = default;

  virtual std::vector<ArrayEntry> entries() const = 0;
  // These take an entry that has no problem. The result outlives this object.
  virtual SharedRows numbers(const ArrayEntry& entry, Index memory_limit) const = 0;
  virtual std::vector<std::string> texts(const ArrayEntry& entry) const = 0;
};

// PATH or PATH:NAME. A file whose own name has a colon is taken as it is.
struct Location {
  explicit Location(const std::string& location);
  Location(std::string path, std::string name) : path(std::move(path)), name(std::move(name)) {}

  std::string text() const { return name.empty() ? path : path + ":" + name; }

  std::string path;
  std::string name;
};

// Null for a file in none of the binary formats, which may then be a table or a list.
std::unique_ptr<ArrayFile> open_array_file(const std::string& path);

// The entry that `location` names, or else `usual_name`, or else the only one that `suits`.
ArrayEntry choose_entry(const ArrayFile& file, const Location& location,
                        const std::string& usual_name, bool (*suits)(const ArrayEntry&));

// The `paths` beside an entry, if there is one for each of its rows.
RowKeys path_keys(const ArrayFile& file, const ArrayEntry& entry, Index rows);

}  // namespace wac
