#include "tools/cli/output.h"

#include <fmt/core.h>

#include <cstdio>
#include <nlohmann/json.hpp>

namespace wac::cli {

std::string json_text(const Json& json, int indent) {
  return printable_lines(json.dump(indent, ' ', false, Json::error_handler_t::replace));
}

void print_json(const Json& json) { fmt::print("{}\n", json_text(json, 2)); }

void print_text(std::string_view text) { fmt::print("{}", printable_lines(text)); }

void print_message(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace wac::cli
