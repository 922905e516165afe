// Warnings of input that is allowed, but is probably a mistake.
#pragma once

#include "host/model/model.h"

namespace wac {

// Sets each class's doubt if its text is a placeholder or its description is another's too, and
// warns of those among `changed`.
void review_descriptions(Monitor& monitor, Model& model, const std::vector<Index>& changed);

// Of those `added` whose names nearly equal an earlier class's.
void warn_of_lookalike_names(Monitor& monitor, const Model& model, const std::vector<Index>& added);

// Of a column that varies far more than all the others together.
void warn_of_swamping_column(Monitor& monitor, const Matrix& rows, const std::string& source,
                             const std::vector<std::string>& headings);

}  // namespace wac
