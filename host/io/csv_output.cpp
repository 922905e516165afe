#include "host/io/csv_output.h"

#include <csv.h>

#include <cmath>

#include "host/io/number_text.h"
#include "host/io/printable.h"
#include "host/io/text_file.h"

namespace wac {

std::string csv_cell(std::string_view text) {
  const bool starts_formula =
      trimmed(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  const bool is_guarded = starts_formula && !std::isfinite(parse_number(text).value_or(NAN));
  std::string cell = (is_guarded ? "'" : "") + printable_lines(text);
  // Semicolons and tabs are delimiters to some spreadsheets.
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos && trimmed(cell) == cell) return cell;
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  return quoted;
}

}  // namespace wac
