#pragma once

#include <string>
#include <vector>

#include "host/core/matrix.h"

namespace wac {

// What is known about classes apart from their images.
struct Descriptions {
  enum class Kind { kTexts, kFeatures, kGram, kEmbeddings, kNames };

  Kind kind = Kind::kTexts;
  std::string source;  // for messages
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> texts;  // kTexts: one or more per class, valid UTF-8
  Matrix values;  // a row per class: its vector, or for kGram its kernel to each seen class
  std::vector<std::string> columns;  // kFeatures: their headings, unless they are mere numbers

  Descriptions select(const std::vector<Index>& classes) const;
};

// A folder (<class>.txt, or <class>/*.txt for several), one <class>.txt, or a table, JSON or
// JSON Lines at PATH[:CLASS[,TEXT...]], which are headings.
// Classes come back sorted bytewise. A class described twice under one name is refused, except in
// a table or a list of records, where each row is one description. Empty texts are kept.
Descriptions read_texts(const std::string& path);

// Sorts bytewise, and refuses a name that occurs twice.
Descriptions sorted_by_name(const Descriptions& descriptions);

// The classes that have a text of nothing but white space, or a folder with no texts.
std::vector<std::string> classes_with_empty_texts(const Descriptions& descriptions);

}  // namespace wac
