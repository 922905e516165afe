// What `inspect` says of each kind of input.
#pragma once

#include <nlohmann/json.hpp>

#include "host/io/array.h"
#include "host/io/descriptions.h"

namespace wac::inspection {

using Json = nlohmann::ordered_json;

struct Finding {
  Json facts;
  std::vector<std::string> classes;  // that the input names
};

Json of_numbers(const Array& array);
Finding of_labels(const std::vector<std::string>& labels);
Finding of_descriptions(const Descriptions& descriptions);
Finding of_array_file(const std::string& path, Index memory_limit);
Finding of_model(const std::string& path);
Finding of_photos(const std::string& folder);
Finding of_xlsa17(const std::string& folder, Index memory_limit);
Finding of_word_vectors(const std::string& path);

// How many names each two lists share, with the first few.
Json overlaps(const std::vector<std::pair<std::string, std::vector<std::string>>>& lists);

}  // namespace wac::inspection
