#pragma once

#include <string>

namespace wac {

// Makes processes take turns to read, change and replace a file. It waits for the lock, and leaves
// nothing on disk. The turn ends when the file is replaced, so do that once, and last. A file that
// does not exist yet is locked through its folder, so hold one lock at a time.
class FileLock {
 public:
  explicit FileLock(const std::string& path);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  int descriptor_ = -1;  // none for a device or a pipe
};

}  // namespace wac
