#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wac {

using TextsByClass = std::map<std::string, std::vector<std::string>>;

// An object of classes, a list of records, or JSON Lines if `source` is named so. `choice` may be
// the records' key for the class, or that and the text's after a comma.
TextsByClass texts_in_json(std::string_view text, const std::string& source,
                           const std::string& choice);

}  // namespace wac
