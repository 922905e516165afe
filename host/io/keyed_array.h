#pragma once

#include "host/core/monitor.h"
#include "host/io/array.h"
#include "host/io/row_keys.h"

namespace wac {

struct KeyedArray {
  Array values;
  RowKeys keys;  // a table's names and ids, or the `paths` beside an array
};

// As open_array(), with a warning of the columns that it leaves out of a table.
KeyedArray open_keyed_array(const std::string& location, const std::string& usual_name,
                            Index memory_limit, Monitor& monitor);

void warn_of_ignored_columns(const std::vector<std::string>& columns, const std::string& source,
                             Monitor& monitor);

// PATH:`name`, if the file at PATH[:OTHER] has such an array; otherwise empty.
std::string sibling_array(const std::string& location, const std::string& name);

}  // namespace wac
