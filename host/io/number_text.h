#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wac {

// A whole text as a number. It may be NaN or infinite.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

// Beyond 2^53 a double may stand for either of two integers.
bool is_exact_integer(double value);
bool is_whole_number(std::string_view text);

// Whether they are 0, 1, 2, ... or 1, 2, 3, ...
bool counts_up(const std::vector<std::string>& texts);

}  // namespace wac
