#pragma once

#include <string>
#include <string_view>

namespace wac {

// A whole file, or a pipe, as decode_text() gives it.
std::string read_text_file(const std::string& path);

// Names, for the whole process, the encoding of the files that have no byte-order mark. It starts
// as UTF-8. Call it before any thread reads.
void set_text_encoding(const std::string& encoding);

// Text in that encoding, or UTF-8 or UTF-16 with a byte-order mark, as valid UTF-8 with no mark and
// with "\n" ending each line. Other bytes are an InputError naming the line and column in `source`.
std::string decode_text(std::string bytes, const std::string& source);

// Converts from an encoding that iconv knows, such as "UTF-16LE".
std::string to_utf8(std::string_view bytes, const char* encoding, const std::string& source,
                    std::string_view remedy = "convert it to UTF-8");

// Without the white space, Unicode's included, at either end.
std::string_view trimmed(std::string_view text);

// The extension of a path in lower case, with its dot.
std::string lower_extension(const std::string& path);
// JSON or JSON Lines, by its extension.
bool is_json_path(const std::string& path);

}  // namespace wac
