#include "host/io/number_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace wac {

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  constexpr std::string_view kMinusSign = "\u2212";
  const bool is_negated = text.starts_with(kMinusSign);
  if (is_negated) text.remove_prefix(kMinusSign.size());
  if (text.starts_with('+')) text.remove_prefix(1);
  std::string respelt;
  if (decimal_mark != '.') {
    if (text.find('.') != std::string_view::npos) return std::nullopt;
    std::ranges::replace(respelt = text, decimal_mark, '.');
    text = respelt;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::invalid_argument || end != text.end()) return std::nullopt;
  // Out of range, it is left 0, which is right only for a negative exponent.
  if (error != std::errc() && text.find('-', 1) == std::string_view::npos)
    value = text.starts_with('-') ? -HUGE_VAL : HUGE_VAL;
  return is_negated ? -value : value;
}

bool is_exact_integer(double value) {
  return std::abs(value) < 0x1p53 && value == std::trunc(value);
}

bool is_whole_number(std::string_view text) {
  return is_exact_integer(parse_number(text).value_or(NAN));
}

bool counts_up(const std::vector<std::string>& texts) {
  if (texts.empty()) return false;
  double next = parse_number(texts.front()) == 0 ? 0 : 1;
  for (const std::string& text : texts) {
    if (parse_number(text) != next++) return false;
  }
  return true;
}

}  // namespace wac
