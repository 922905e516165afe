#include "host/io/text_file.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "host/core/error.h"
#include "host/io/foreign_formats.h"
#include "host/io/size_limits.h"
#include "host/io/utf8.h"

namespace wac {
namespace {

std::string text_encoding = "UTF-8";

// The line and column of what would come after `text`.
std::string place_after(std::string_view text) {
  const std::string_view line = text.substr(text.rfind('\n') + 1);
  return fmt::format("line {}, column {}", std::ranges::count(text, '\n') + 1,
                     std::ranges::count_if(line, [](char c) { return (c & 0xc0) != 0x80; }) + 1);
}

// Removes the first character, and tells whether that was white space.
bool take_space(std::string_view& text) {
  const std::int32_t point = take_character(text);
  return (point >= '\t' && point <= '\r') || utf8proc_category(point) == UTF8PROC_CATEGORY_ZS;
}

}  // namespace

void set_text_encoding(const std::string& encoding) {
  to_utf8("", encoding.c_str(), "--encoding");
  text_encoding = encoding;
}

std::string to_utf8(std::string_view bytes, const char* encoding, const std::string& source,
                    std::string_view remedy) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError("{}: the encoding '{}' is unknown; `iconv -l` lists the names", source,
                     encoding);
  }
  // At worst a byte becomes a character of four.
  std::string text((std::string_view(encoding) == "UTF-8" ? 1 : 4) * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv(converter, nullptr, nullptr, &out, &out_left);  // some hold back their last letter
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left > 0) {
    throw InputError("{}, {}: the byte 0x{:02X} is not valid {}; {}", source, place_after(text),
                     static_cast<std::uint8_t>(*in), encoding, remedy);
  }
  return text;
}

std::string decode_text(std::string bytes, const std::string& source) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr std::string_view kRemedy =
      "save the file as UTF-8, or name its encoding, as in --encoding windows-1252";
  const char* encoding = bytes.starts_with("\xff\xfe")       ? "UTF-16LE"
                         : bytes.starts_with("\xfe\xff")     ? "UTF-16BE"
                         : bytes.starts_with(kByteOrderMark) ? "UTF-8"
                                                             : text_encoding.c_str();
  const std::string text = to_utf8(bytes, encoding, source, kRemedy);
  bytes.clear();
  for (size_t i = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0; i < text.size();
       ++i) {
    // glibc lets through sequences beyond Unicode's last code point, which start at F4 90.
    const auto byte = static_cast<std::uint8_t>(text[i]);
    if (byte == 0 || byte > 0xf4 ||
        (byte == 0xf4 && static_cast<std::uint8_t>(text[i + 1]) >= 0x90)) {
      throw InputError("{}, {}: the byte 0x{:02X} is not text; {}", source, place_after(bytes),
                       byte, kRemedy);
    }
    if (byte == '\r' && text[i + 1] == '\n') continue;
    bytes += byte == '\r' ? '\n' : text[i];
  }
  return bytes;
}

std::string read_text_file(const std::string& path) {
  std::error_code has_no_size;
  const auto size = static_cast<Index>(std::filesystem::file_size(path, has_no_size));
  if (!has_no_size) require_memory(size, kMaxTextBytes, path);

  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string bytes;
  char buffer[1 << 16];
  while (const size_t count = file ? std::fread(buffer, 1, sizeof(buffer), file.get()) : 0) {
    bytes.append(buffer, count);
    if (std::ssize(bytes) > kMaxTextBytes) require_memory(std::ssize(bytes), kMaxTextBytes, path);
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError("cannot read {}: {}", path, std::strerror(errno));
  }
  refuse_foreign_format(bytes, path);
  return decode_text(std::move(bytes), path);
}

std::string_view trimmed(std::string_view text) {
  const auto is_plain = [](unsigned char c) { return c > ' ' && c < 0x80; };
  if (text.empty() || (is_plain(text.front()) && is_plain(text.back()))) return text;
  for (std::string_view rest = text; !rest.empty() && take_space(rest);) text = rest;
  while (!text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && (text[last] & 0xc0) == 0x80) --last;
    if (std::string_view end = text.substr(last); !take_space(end)) break;
    text.remove_suffix(text.size() - last);
  }
  return text;
}

std::string lower_extension(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

bool is_json_path(const std::string& path) {
  const std::string extension = lower_extension(path);
  return extension == ".json" || extension == ".jsonl" || extension == ".ndjson";
}

}  // namespace wac
