#pragma once

#include <string>
#include <string_view>

namespace wac {

// A text as one cell of CSV. One that a spreadsheet would run as a formula gets an apostrophe
// in front; a plain number such as -1 does not. Control characters are escaped, since a pipe or a
// file may end on a terminal too.
std::string csv_cell(std::string_view text);

}  // namespace wac
