#pragma once

#include "host/model/context.h"
#include "host/model/model.h"

namespace wac {

// Adds a classifier for each described class that the model lacks, and returns how many.
// `word_vectors` is where the model's word vector file now is, if it has moved.
Index write_classifiers(const Context& context, Model& model, const Descriptions& classes,
                        const std::string& word_vectors = "");

// The same for classes known to be new, with a lesson that is already set up.
void add_classifiers(Lesson& lesson, Model& model, const std::vector<std::string>& names,
                     const EncodedClasses& classes);

}  // namespace wac
