#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/view.h"

struct gzFile_s;

namespace wac {

// A file or a pipe, plain or gzipped, read once from front to back through a fixed buffer.
// The views it returns last until the next call.
class ByteStream {
 public:
  static constexpr std::size_t kBufferBytes = 1 << 20;

  explicit ByteStream(const std::string& path);

  // The next `count` bytes, at most kBufferBytes; fewer at the end of the file.
  std::string_view peek(std::size_t count);
  std::string_view take(std::size_t count);
  // The bytes before the next `delimiter`, or the end of the file. Nothing if there are more than
  // fit in the buffer.
  std::optional<std::string_view> peek_until(char delimiter);

  // How much of the file, as it is stored, has been read.
  Index stored_offset() const;

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
  std::string_view unread_;
};

}  // namespace wac
