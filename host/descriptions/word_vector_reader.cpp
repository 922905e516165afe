#include "host/descriptions/word_vector_reader.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "host/core/error.h"

namespace wac {
namespace {

static_assert(std::endian::native == std::endian::little, "binary vectors are copied as they are");

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kBlankBytes = " \t\r\n";
constexpr std::size_t kFormatSampleBytes = 4096;

template <class Number>
std::optional<Number> parse_field(std::string_view field) {
  Number number{};
  const auto [end, error] = std::from_chars(field.begin(), field.end(), number);
  return error == std::errc() && end == field.end() ? std::optional(number) : std::nullopt;
}

// Removes the first field and its space from `fields`.
std::string_view take_field(std::string_view& fields) {
  const std::string_view field = fields.substr(0, fields.find(' '));
  fields.remove_prefix(std::min(field.size() + 1, fields.size()));
  return field;
}

std::string_view without_trailing_blanks(std::string_view line) {
  return line.substr(0, line.find_last_not_of(kBlankBytes) + 1);
}

// This is the one pass over all the bytes of a text file, and std::count is not vectorized.
Index count_spaces(std::string_view line) {
  int spaces = 0;
#pragma omp simd reduction(+ : spaces)
  for (std::size_t i = 0; i < line.size(); ++i) spaces += line[i] == ' ';
  return spaces;
}

// Text has no control characters, and nothing but ASCII after the word on a line.
bool looks_like_binary_entries(std::string_view sample) {
  const auto is_control = [](unsigned char byte) {
    return byte < ' ' && kBlankBytes.find(byte) == std::string_view::npos;
  };
  std::string_view first_values = sample.substr(0, sample.find('\n'));
  take_field(first_values);
  return std::ranges::any_of(sample, is_control) ||
         std::ranges::any_of(first_values, [](unsigned char byte) { return byte >= 0x80; });
}

}  // namespace

WordVectorReader::WordVectorReader(const std::string& path) : path_(path), stream_(path) {
  if (stream_.peek(kUtf8Mark.size()) == kUtf8Mark) stream_.take(kUtf8Mark.size());
  if (!skip_blank_space()) refuse("the file is empty");
  read_header();
}

void WordVectorReader::read_header() {
  const std::string_view line = without_trailing_blanks(peek_until('\n'));
  std::string_view rest = line;
  const auto entries = parse_field<Index>(take_field(rest));
  const auto dimensions = parse_field<Index>(rest);
  const bool is_header = entries && dimensions;
  dimensions_ = is_header ? *dimensions : count_spaces(line);
  if (dimensions_ < 1 || dimensions_ > kMostDimensions) {
    refuse(fmt::format("word vectors must have 1 to {} numbers after spaces, not {}",
                       kMostDimensions, dimensions_));
  }
  if (!is_header) return;
  entries_promised_ = entries;
  stream_.take(line.size());
  skip_blank_space();
  is_binary_ = looks_like_binary_entries(stream_.peek(kFormatSampleBytes));
}

bool WordVectorReader::skip_blank_space() {
  for (std::string_view byte; !(byte = stream_.peek(1)).empty(); stream_.take(1)) {
    if (kBlankBytes.find(byte[0]) == std::string_view::npos) return true;
    line_ += byte[0] == '\n';
  }
  return false;
}

std::string_view WordVectorReader::peek_until(char delimiter) {
  const std::optional<std::string_view> bytes = stream_.peek_until(delimiter);
  if (!bytes) refuse(fmt::format("an entry is longer than {} bytes", ByteStream::kBufferBytes));
  return *bytes;
}

bool WordVectorReader::next() {
  if (!skip_blank_space()) {
    if (entries_promised_ && entries_read_ != *entries_promised_) {
      throw InputError("{}: the header promises {} words, but the file has {}", path_,
                       *entries_promised_, entries_read_);
    }
    return false;
  }
  ++entries_read_;
  is_binary_ ? read_binary_entry() : read_text_entry();
  return true;
}

void WordVectorReader::read_text_entry() {
  const std::string_view line = without_trailing_blanks(stream_.take(peek_until('\n').size()));
  const Index fields = count_spaces(line);
  values_ = line;
  word_ = take_field(values_);
  // GloVe's largest file has a few "words" with spaces in them.
  Index surplus = fields - dimensions_;
  for (; surplus > 0; --surplus) {
    const std::string_view part = take_field(values_);
    if (part.empty() || parse_field<double>(part)) break;
    word_.append(" ").append(part);
  }
  if (surplus != 0) refuse(fmt::format("expected {} numbers, found {}", dimensions_, fields));
}

void WordVectorReader::read_binary_entry() {
  word_ = peek_until(' ');
  stream_.take(word_.size() + 1);
  values_ = stream_.take(dimensions_ * sizeof(float));
  if (values_.size() != dimensions_ * sizeof(float)) refuse("the file ends inside this entry");
}

Eigen::VectorXf WordVectorReader::vector() const {
  Eigen::VectorXf vector(dimensions_);
  if (is_binary_) {
    std::memcpy(vector.data(), values_.data(), values_.size());
  } else {
    std::string_view fields = values_;
    for (Index i = 0; i < dimensions_; ++i) {
      const std::optional<double> value = parse_field<double>(take_field(fields));
      if (!value) refuse(fmt::format("value {} is not a number", i + 1));
      vector[i] = static_cast<float>(*value);
    }
  }
  if (!vector.allFinite()) refuse("a value is NaN or infinite");
  return vector;
}

void WordVectorReader::refuse(std::string_view reason) const {
  throw InputError("{}, {} {}: {}", path_, is_binary_ ? "entry" : "line",
                   is_binary_ ? entries_read_ : line_, reason);
}

}  // namespace wac
