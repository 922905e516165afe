#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/view.h"

namespace wac {

// An output file that takes the place of `path` only in commit(), so that a kill, an exception or
// a full disk leaves the old file whole. A symbolic link is followed and kept. A device or a pipe,
// such as /dev/stdout, is written to directly.
class AtomicFile {
 public:
  explicit AtomicFile(const std::string& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  // Where the next write lands. Only a file that is written out of order needs these.
  Index position() const { return position_; }
  void seek(Index position);
  void commit();

 private:
  std::string path_;
  std::string target_;     // where links lead
  std::string temporary_;  // empty when writing directly, and after commit()
  int descriptor_ = -1;
  Index position_ = 0;
};

// The ordinary file, existing or not, that writing to `path` replaces, with its folder. There is
// none for a device, a pipe, or a link through /proc to an open file, as /dev/stdout is.
std::optional<std::filesystem::path> file_to_replace(const std::string& path);

void write_file_atomically(const std::string& path, std::string_view bytes);

// Throws the InputError that writing to `path` would, so that a command can fail before long work.
void check_writable(const std::string& path);

}  // namespace wac
