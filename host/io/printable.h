// Users' text without the characters that a terminal would obey: C0 and C1 controls, and those that
// reverse the direction of writing. Each becomes an escape such as \u001b.
#pragma once

#include <string>
#include <string_view>

namespace wac {

// A control byte outside UTF-8 becomes \udcXX, as in Python's file names.
std::string printable(std::string_view text);

// Keeps line breaks and tabs. JSON stays the same JSON.
std::string printable_lines(std::string_view text);

}  // namespace wac
