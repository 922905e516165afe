#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "host/io/printable.h"

namespace wac::cli {

using Json = nlohmann::ordered_json;

// On one line if `indent` is -1. Bytes that are not UTF-8, as a path may have, are replaced.
std::string json_text(const Json& json, int indent = -1);
void print_json(const Json& json);

// To standard output, without the control characters that a terminal would obey.
void print_text(std::string_view text);
// To standard error as it is. A failure is ignored: losing a message must not lose the work.
void print_message(const std::string& text);

}  // namespace wac::cli
