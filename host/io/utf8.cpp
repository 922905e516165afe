#include "host/io/utf8.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace wac {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

char32_t take_character(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::int32_t point = 0;
  const auto length = utf8proc_iterate(bytes, std::ssize(text), &point);
  text.remove_prefix(length < 0 ? 1 : length);
  return length < 0 ? 0xdc00 + *bytes : point;
}

std::optional<std::string> normal_form(std::string_view text, int options,
                                       std::u32string_view typeset, std::string_view typed) {
  std::pair table{typeset, typed};
  const auto retype = [](std::int32_t point, void* context) -> std::int32_t {
    const auto& [from, to] = *static_cast<decltype(table)*>(context);
    const size_t place = from.find(point);
    return place == std::u32string_view::npos ? point : to[place];
  };
  std::uint8_t* normal = nullptr;
  const auto length =
      utf8proc_map_custom(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text),
                          &normal, static_cast<utf8proc_option_t>(options), retype, &table);
  const std::unique_ptr<void, void (*)(void*)> owner(normal, std::free);
  return length < 0 ? std::nullopt : std::optional(std::string(normal, normal + length));
}

}  // namespace wac
