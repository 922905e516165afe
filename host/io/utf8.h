#pragma once

#include <utf8proc.h>

#include <optional>
#include <string>
#include <string_view>

namespace wac {

bool is_ascii(std::string_view text);

// Removes the first character and returns it. A byte outside UTF-8 is U+DC00 plus that byte.
char32_t take_character(std::string_view& text);

// Under utf8proc's `options`, with each character of `typeset` turned into the one at its place in
// `typed`. Nothing if the text is not UTF-8.
std::optional<std::string> normal_form(std::string_view text, int options,
                                       std::u32string_view typeset = {},
                                       std::string_view typed = {});

inline constexpr int kNfc = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
inline constexpr int kNfkcCasefold = kNfc | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;

}  // namespace wac
