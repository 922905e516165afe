#include "host/io/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "host/core/error.h"
#include "host/io/atomic_file.h"

namespace wac {
namespace {

// Whether the descriptor is of the file that is now at `path`, or of a folder while there is none.
bool stands_for(int descriptor, const std::filesystem::path& path) {
  struct stat held {};
  struct stat current {};
  fstat(descriptor, &held);
  if (stat(path.c_str(), &current) != 0) return S_ISDIR(held.st_mode);
  return held.st_dev == current.st_dev && held.st_ino == current.st_ino;
}

}  // namespace

FileLock::FileLock(const std::string& path) {
  while (const auto target = file_to_replace(path)) {
    // NFS locks only a file that is open for writing.
    descriptor_ = open(target->c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0 && errno == ENOENT) {
      descriptor_ = open(target->parent_path().c_str(), O_RDONLY | O_CLOEXEC);
    }
    if (descriptor_ < 0) throw InputError("cannot write {}: {}", path, std::strerror(errno));
    // Any other failure means a file system with no locks, which must still take the file.
    const bool is_interrupted = flock(descriptor_, LOCK_EX) != 0 && errno == EINTR;
    if (!is_interrupted && stands_for(descriptor_, *target)) return;
    close(descriptor_);
  }
  descriptor_ = -1;
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace wac
