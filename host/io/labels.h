// Lists of names: one per image, or one per class.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/io/label_table.h"

namespace wac {

// A class name per row, from a text list, a table at PATH[:CLASS[,IMAGE]], or an array at
// PATH[:NAME] (usually `labels`). Numbers become names: 3.0 reads as "3". A first line that never
// recurs is a header if it is a word such as "label", or one too many for `expected_rows`.
// Any other mismatch is the caller's to report.
LabelList read_label_list(const std::string& location, std::optional<Index> expected_rows);
std::vector<std::string> read_labels(const std::string& location);

// The classes of a matrix's rows or columns, as --class-names gives them.
struct ClassList {
  LabelList list;  // empty if there is none
  std::string source;

  // Without a first line that is one too many, which is then a header.
  std::vector<std::string> names_for(Index count) const;
};

// An empty location gives an empty list. The usual array is `classes`.
ClassList read_class_list(const std::string& location);

// If the labels are numbers and the listed classes are not, replaces each by the class of that
// number in the list. An unnumbered list counts from 0 or 1, if the labels show which.
void name_numbered_labels(std::vector<std::string>& labels, const std::string& label_source,
                          const ClassList& classes);

// Drops the decimals if every name is a whole number, so that "3.0" joins "3". "003" is kept.
void simplify_numbered_names(std::vector<std::string>& names);

// The class names of a split or a checklist, in the file's order, each once.
std::vector<std::string> read_names(const std::string& location);

struct ClassGroup {
  std::string name;
  std::string group;
};

// A table of a class and its group, at PATH[:CLASS[,GROUP]].
std::vector<ClassGroup> read_groups(const std::string& location);

}  // namespace wac
