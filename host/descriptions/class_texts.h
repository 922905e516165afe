#pragma once

#include "host/core/monitor.h"
#include "host/descriptions/corpus.h"
#include "host/descriptions/description.h"
#include "host/descriptions/tfidf.h"

namespace wac {

// All the texts of some classes, as terms.
struct ClassTexts {
  Corpus corpus;
  // Classes x documents: averages a row per document into a row per class.
  SparseRows mean_by_class;
  // A unit row per document: how much it speaks of each colour, early mentions counting most.
  // Only English words for colours are known.
  Matrix colours;

  // With `merge_colours`, "greyish" and "grey" become the term of "gray", and so on.
  // A text with no words but stop words is an InputError.
  ClassTexts(const DescribedClasses& classes, const Language& language, Stemming stemming,
             bool merge_colours);
};

// Of a folded word.
bool is_colour_word(const std::string& word);

}  // namespace wac
