#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "host/core/matrix.h"
#include "host/descriptions/byte_stream.h"

namespace wac {

// Steps through a file of word vectors: word2vec's binary or text format, which begin with a line
// "WORDS DIMENSIONS", or GloVe's text format, which does not. Every entry's length is checked,
// but its numbers are parsed only on request. Any fault is an InputError naming the place.
class WordVectorReader {
 public:
  static constexpr Index kMostDimensions = 16384;

  explicit WordVectorReader(const std::string& path);

  Index dimensions() const { return dimensions_; }
  Index entries_read() const { return entries_read_; }
  Index stored_offset() const { return stream_.stored_offset(); }

  // Moves to the next entry; false at the end of the file.
  bool next();
  const std::string& word() const { return word_; }
  Eigen::VectorXf vector() const;

 private:
  void read_header();
  bool skip_blank_space();
  std::string_view peek_until(char delimiter);
  void read_text_entry();
  void read_binary_entry();
  [[noreturn]] void refuse(std::string_view reason) const;

  std::string path_;
  ByteStream stream_;
  bool is_binary_ = false;
  Index dimensions_ = 0;
  std::optional<Index> entries_promised_;
  Index entries_read_ = 0;
  Index line_ = 1;
  std::string word_;
  std::string_view values_;  // as they are in the file
};

}  // namespace wac
