#include "host/io/printable.h"

#include <fmt/core.h>

#include "host/io/utf8.h"

namespace wac {
namespace {

bool is_control(std::uint32_t point) {
  return point < ' ' || (point >= 0x7f && point <= 0x9f) || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069) || (point >= 0xdc80 && point <= 0xdc9f);
}

std::string with_escapes(std::string_view text, bool keeps_layout) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const std::string_view before = text;
    const std::uint32_t point = take_character(text);
    const bool is_escaped =
        is_control(point) && !(keeps_layout && (point == '\n' || point == '\t'));
    is_escaped ? safe += fmt::format("\\u{:04x}", point)
               : safe += before.substr(0, before.size() - text.size());
  }
  return safe;
}

}  // namespace

std::string printable(std::string_view text) { return with_escapes(text, false); }
std::string printable_lines(std::string_view text) { return with_escapes(text, true); }

}  // namespace wac
