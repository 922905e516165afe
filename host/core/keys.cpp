#include "host/core/keys.h"

#include <charconv>

#include "host/core/error.h"

namespace wac {

// Empty beyond the last.
std::string Keys::choice(std::string_view choices, Index number) {
  for (; number > 0 && !choices.empty(); --number)
    choices.remove_prefix(std::min(choices.find('|'), choices.size() - 1) + 1);
  return std::string(choices.substr(0, choices.find('|')));
}

// A choice reads as its place among the choices.
double Keys::parse_number(std::string_view name, std::string_view text, Rule rule, bool whole) {
  const auto refusal = [&](std::string_view needed) {
    return InputError("{} is '{}', but must be {}", name, text, needed);
  };
  for (Index number = 0; !choice(rule.choices, number).empty(); ++number) {
    if (choice(rule.choices, number) == text) return number;
  }
  if (!rule.choices.empty()) throw refusal(fmt::format("one of {}", rule.choices));
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || std::isinf(value)) value = NAN;
  if (whole && !(value >= 0 && value <= 1e9 && value == std::floor(value)))
    throw refusal("a whole number from 0 to 1e9");
  if (value > rule.least || (value == rule.least && rule.takes_least)) return value;
  throw refusal(std::isinf(rule.least) ? "a number"
                : rule.takes_least     ? fmt::format("a number, {} or more", rule.least)
                                       : fmt::format("a number above {}", rule.least));
}

}  // namespace wac
