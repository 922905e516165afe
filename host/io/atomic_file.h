#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/view.h"

namespace wac {

// An output file that takes the place of `path` only in commit(), so that a kill, an exception or
// a full disk leaves the old file whole. Until then it has no name, where the file system allows
// that. A symbolic link is followed and kept. A device or a pipe, such as /dev/stdout, is written
// to directly.
class AtomicFile {
 public:
  explicit AtomicFile(const std::string& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  // Where the next write lands. Only a file that is written out of order needs this.
  void seek(Index position);
  void commit();

 private:
  const char* name_temporary();
  void forget_temporary();

  std::string path_;
  std::string target_;     // where links lead; empty when writing directly
  std::string temporary_;  // empty while the file has no name, and after commit()
  int descriptor_ = -1;
  Index unflushed_bytes_ = 0;
};

// The ordinary file, existing or not, that writing to `path` replaces, with its folder. There is
// none for a device, a pipe, or a link through /proc to an open file, as /dev/stdout is.
std::optional<std::filesystem::path> file_to_replace(const std::string& path);

void write_file_atomically(const std::string& path, std::string_view bytes);

// Throws the InputError that writing to `path` would, so that a command can fail before long work.
void check_writable(const std::string& path);
// The same for a format that is written out of order, as an archive is.
void check_seekable(const std::string& path);

// For the handler of a fatal signal: removes the unfinished files that had to have a name.
void remove_unfinished_files();

}  // namespace wac
