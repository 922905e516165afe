#include "host/io/npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "host/core/error.h"
#include "host/core/parallel.h"
#include "host/io/size_limits.h"
#include "host/io/text_file.h"
#include "host/io/utf8.h"

namespace wac {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Reads values from the Python dictionary in a header.
class HeaderFields {
 public:
  HeaderFields(std::string text, std::string source)
      : text_(std::move(text)), source_(std::move(source)) {
    std::ranges::replace(text_, '"', '\'');
    std::erase_if(text_, [](char c) { return c == ' ' || c == '\n'; });
  }

  std::string descriptor() const {
    if (value_of("descr").starts_with('[')) return "structured";
    return std::string(enclosed("descr", '\'', '\''));
  }

  bool fortran_order() const {
    const std::string_view value = value_of("fortran_order");
    if (!value.starts_with("True") && !value.starts_with("False")) refuse("fortran_order");
    return value.starts_with("True");
  }

  std::vector<Index> shape() const {
    std::vector<Index> shape;
    for (std::string_view rest = enclosed("shape", '(', ')'); !rest.empty();) {
      const auto [end, error] = std::from_chars(rest.begin(), rest.end(), shape.emplace_back());
      rest = {end, rest.end()};
      if (rest.starts_with('L')) rest.remove_prefix(1);  // Python 2's long integers
      if (error != std::errc() || !(rest.empty() || rest.starts_with(','))) refuse("shape");
      if (!rest.empty()) rest.remove_prefix(1);
    }
    return shape;
  }

 private:
  [[noreturn]] void refuse(std::string_view key) const {
    throw InputError("{} is damaged: its .npy header has no valid '{}'", source_, key);
  }

  std::string_view value_of(std::string_view key) const {
    const std::string label = fmt::format("'{}':", key);
    const size_t at = text_.find(label);
    if (at == std::string::npos) refuse(key);
    return std::string_view(text_).substr(at + label.size());
  }

  std::string_view enclosed(std::string_view key, char open, char close) const {
    const std::string_view value = value_of(key);
    const size_t end = value.find(close, 1);
    if (!value.starts_with(open) || end == std::string_view::npos) refuse(key);
    return value.substr(1, end - 1);
  }

  std::string text_;
  std::string source_;
};

// A descriptor's parts: "<U12" is little-endian, of the kind 'U', with a size of 12.
struct NpyType {
  explicit NpyType(std::string_view descriptor) {
    if (descriptor.size() < 2) return;
    big_endian = descriptor[0] == '>';
    kind = descriptor[1];
    std::from_chars(descriptor.begin() + 2, descriptor.end(), size);
  }

  NumberType number() const { return {static_cast<NumberType::Kind>(kind), size, big_endian}; }
  bool is_text() const { return (kind == 'U' || kind == 'S') && size > 0; }
  Index bytes() const { return kind == 'U' ? Index{4} * size : size; }

  bool big_endian = false;
  char kind = '?';
  int size = 0;
};

}  // namespace

NpyHeader::NpyHeader(const ByteSource& file) {
  if (!kNpyMagic.starts_with(file.read(0, std::min(file.size(), std::ssize(kNpyMagic))))) {
    throw InputError("{} is not a .npy file", file.name());
  }
  std::uint8_t version = 0;
  file.read(6, 1, &version);
  if (version < 1 || version > 3) {
    throw InputError("{} is a .npy file of version {}; 1 to 3 can be read", file.name(), version);
  }
  const Index length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  file.read(8, length_bytes, &length);
  data_offset = 8 + length_bytes + length;
  if (data_offset > kMaxBytes) {
    throw InputError("{} claims a header of {} bytes; the limit is {}", file.name(), data_offset,
                     kMaxBytes);
  }
  const HeaderFields fields(file.read(8 + length_bytes, length), file.name());
  descriptor = fields.descriptor();
  fortran_order = fields.fortran_order();
  shape = fields.shape();
}

ArrayEntry NpyHeader::entry(std::string name) const {
  const NpyType type(descriptor);
  ArrayEntry entry{std::move(name), shape, descriptor, MatrixShape(shape).problem};
  if (type.is_text()) {
    entry.type = ArrayEntry::kText;
  } else if (type.number().is_supported()) {
    entry.type = type.number().name();
  } else if (type.kind == 'O') {
    entry.type = "object";
    entry.problem = "it is pickled; save it again after astype(float) or astype(str)";
  } else {
    entry.problem = "it holds neither real numbers of up to 64 bits nor text";
  }
  return entry;
}

ByteSource NpyHeader::data(const ByteSource& file) const {
  const Index bytes = checked_array_bytes(shape, NpyType(descriptor).bytes(), file.name());
  return file.slice(data_offset, bytes, file.name());
}

SharedRows npy_numbers(const ByteSource& file) {
  const NpyHeader header(file);
  const NumberType type = NpyType(header.descriptor).number();
  if (!type.is_supported()) throw InputError("{} does not hold numbers", file.name());
  const ByteSource data = header.data(file);
  const MatrixShape shape(header.shape);
  if (shape.rows * shape.cols * type.bytes != data.size()) {
    throw InputError("{} is not a matrix: its shape is {}", file.name(), shape_text(header.shape));
  }
  return header.fortran_order && !shape.is_list()
             ? transpose(rows_in_bytes(shape.cols, shape.rows, type, data))
             : rows_in_bytes(shape.rows, shape.cols, type, data);
}

std::vector<std::string> npy_texts(const ByteSource& file) {
  const NpyHeader header(file);
  const NpyType type(header.descriptor);
  if (!type.is_text()) throw InputError("{} does not hold text", file.name());
  const ByteSource data = header.data(file);
  const Index count = data.size() / type.bytes();
  require_memory(count * (type.size + sizeof(std::string)), kMaxTextBytes, file.name());

  const char* encoding = type.kind == 'S' ? "UTF-8" : type.big_endian ? "UTF-32BE" : "UTF-32LE";
  const Index per_block = divide_up(1 << 20, type.bytes());
  std::vector<std::string> texts;
  texts.reserve(count);
  for (Index first = 0; first < count; first += per_block) {
    const Index bytes = std::min(per_block, count - first) * type.bytes();
    const std::string block =
        to_utf8(data.read(first * type.bytes(), bytes), encoding, file.name());
    // Each text takes `size` characters, or bytes for the kind 'S', with zeros to fill.
    for (size_t start = 0, end = 0; start < block.size(); start = end) {
      for (int taken = 0; taken < type.size; ++taken) {
        ++end;
        while (type.kind == 'U' && (block[end] & 0xc0) == 0x80) ++end;
      }
      const std::string_view text(&block[start], end - start);
      texts.emplace_back(text.substr(0, text.find_last_not_of('\0') + 1));
    }
  }
  return texts;
}

std::vector<std::int64_t> npy_integers(const ByteSource& file) {
  const NpyHeader header(file);
  if (header.descriptor != "<i8") throw InputError("{} does not hold int64", file.name());
  const ByteSource data = header.data(file);
  require_memory(data.size(), kMaxArrayBytes, file.name());
  std::vector<std::int64_t> values(data.size() / sizeof(std::int64_t));
  data.read(0, data.size(), values.data());
  return values;
}

std::string npy_preamble(const std::string& descriptor, const std::vector<Index>& shape) {
  std::string extents;
  for (const Index extent : shape) extents += fmt::format("{}, ", extent);
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}",
                                   descriptor, extents);
  constexpr Index kFixedBytes = 10;
  constexpr Index kAlignment = 64;
  header.resize(round_up(kFixedBytes + std::ssize(header) + 1, kAlignment) - kFixedBytes, ' ');
  header.back() = '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(header.size() % 256),
                                     static_cast<char>(header.size() / 256)};
  return std::string(kNpyMagic).append(version_and_length, 4) + header;
}

std::string npy_of_texts(const std::vector<std::string>& texts) {
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  Index width = 1;
  for (const std::string& text : texts)
    width = std::max(width, std::ranges::count_if(text, starts_character));
  std::vector<char32_t> points(texts.size() * width);
  for (size_t i = 0; i < texts.size(); ++i) {
    char32_t* next = &points[i * width];
    for (std::string_view rest = texts[i]; !rest.empty();) {
      const char32_t point = take_character(rest);
      if (point >> 8 == 0xdc) throw InputError("the name '{}' is not valid UTF-8", texts[i]);
      *next++ = point;
    }
  }
  return npy_preamble(fmt::format("<U{}", width), {std::ssize(texts)})
      .append(reinterpret_cast<const char*>(points.data()), points.size() * sizeof(char32_t));
}

std::string npz_member_name(const std::string& array) { return array + ".npy"; }

std::string npz_array_name(const std::string& member) {
  return member.ends_with(".npy") ? member.substr(0, member.rfind('.')) : member;
}

}  // namespace wac
