// Matrices with a row per class.
#pragma once

#include "host/core/monitor.h"
#include "host/io/descriptions.h"
#include "host/io/labels.h"

namespace wac {

// `location` is a table that names its rows, or any array whose rows `classes` names. With
// neither, the `classes` array of the same file does. Sorted by name.
Descriptions read_class_features(const std::string& location, const ClassList& classes,
                                 Index memory_limit, Monitor& monitor);

// A Gram matrix, in the file's order. Its `names` are empty if nothing gives them.
Descriptions read_class_gram(const std::string& location, const ClassList& classes,
                             Index memory_limit, Monitor& monitor);

// Puts a Gram matrix's columns in the order of `classes`, if its headings name classes.
void order_gram_columns(Descriptions& gram, const std::vector<std::string>& classes);

// For training: a square Gram matrix's headings order its columns, or name its unnamed rows.
// Other descriptions stay as they are.
void align_square_gram(Descriptions& classes, const std::vector<std::string>& labels);

}  // namespace wac
