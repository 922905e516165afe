#include "host/io/number_text.h"

#include <fast_float/fast_float.h>

#include <cmath>

namespace wac {

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  constexpr std::string_view kMinusSign = "\u2212";
  const bool is_negated = text.starts_with(kMinusSign);
  if (is_negated) text.remove_prefix(kMinusSign.size());
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto [end, error] =
      fast_float::from_chars_advanced(text.begin(), text.end(), value, options);
  if (error != std::errc() || end != text.end()) return std::nullopt;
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
