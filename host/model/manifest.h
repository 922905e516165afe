// The parts of a model that are JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "host/model/model.h"

namespace wac {

using Json = nlohmann::ordered_json;

// Raise it with any change to what the file means, and keep reading the older versions.
constexpr int kModelFormatVersion = 2;

// What does not grow with the classes.
Json manifest_of(const Model& model);
// A model with no classes, arrays or description encoder yet, from a manifest of any version.
Model model_from(const Json& manifest);

// What a record holds besides its name and its arrays.
Json record_json(const ClassRecord& record);
void read_record(const Json& json, ClassRecord& record);

// For users: how these unseen classes were written; and the manifest with `classes` and `written`.
Json written_json(const Model& model, const std::vector<Index>& classes);
Json report_of(const Model& model);

// As Json::parse, but it refuses a depth at which copying or printing would overflow the stack.
Json parse_shallow(std::string_view text);

}  // namespace wac
