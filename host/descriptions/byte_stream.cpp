#include "host/descriptions/byte_stream.h"

#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "host/core/error.h"

namespace wac {

ByteStream::ByteStream(const std::string& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw InputError("{}: {}", path, std::strerror(errno));
  buffer_.resize(kBufferBytes);
}

std::string_view ByteStream::peek(std::size_t count) {
  if (unread_.size() < count && gzeof(file_.get()) == 0) {
    const std::size_t kept = unread_.size();
    std::char_traits<char>::move(buffer_.data(), unread_.data(), kept);
    const int added = gzread(file_.get(), buffer_.data() + kept, kBufferBytes - kept);
    int status = Z_OK;
    const char* path_and_reason = gzerror(file_.get(), &status);
    if (status != Z_OK) throw InputError("{}", path_and_reason);
    unread_ = {buffer_.data(), kept + added};
  }
  return unread_.substr(0, count);
}

std::string_view ByteStream::take(std::size_t count) {
  const std::string_view bytes = peek(count);
  unread_.remove_prefix(bytes.size());
  return bytes;
}

std::optional<std::string_view> ByteStream::peek_until(char delimiter) {
  std::size_t length = unread_.find(delimiter);
  if (length == std::string_view::npos) length = peek(kBufferBytes).find(delimiter);
  if (length == std::string_view::npos && unread_.size() == kBufferBytes) return std::nullopt;
  return unread_.substr(0, length);
}

Index ByteStream::stored_offset() const { return gzoffset(file_.get()); }

}  // namespace wac
