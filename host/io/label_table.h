// Lists and tables with a class name on each row.
#pragma once

#include "host/io/row_keys.h"
#include "host/io/table.h"

namespace wac {

struct LabelList {
  std::vector<std::string> labels;
  RowKeys keys;             // what else the rows are called: a photo, an id, a number in a list
  bool has_header = false;  // if not, the first label may yet be an unknown heading
};

// A list of classes has each once, so "1 euro" and "2 euro" are names in it, and numbered labels.
enum class ListOf { kLabels, kClasses };

// A .csv or .tsv is a table. Any other text is a name on each line, unless it is plainly a table,
// or each line starts with a number or a photo. `choice` may be the heading of the classes, or
// that and the images' after a comma.
LabelList parse_labels(std::string_view text, const std::string& source, const std::string& choice,
                       ListOf kind);

}  // namespace wac
