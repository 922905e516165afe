#include "host/io/html.h"

#include "host/io/printable.h"

namespace wac {

std::string html_escape(std::string_view text) {
  constexpr std::string_view kMarks = "&<>\"'";
  constexpr const char* kEntities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string escaped;
  for (const char c : printable_lines(text)) {
    const size_t mark = kMarks.find(c);
    mark == std::string_view::npos ? escaped += c : escaped += kEntities[mark];
  }
  return escaped;
}

}  // namespace wac
