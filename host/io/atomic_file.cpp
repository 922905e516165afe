#include "host/io/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <optional>
#include <random>
#include <utility>

#include "host/core/error.h"

namespace wac {
namespace {

std::atomic<const char*> unfinished_files[16];

void replace_unfinished(const char* old_name, const char* new_name) {
  for (std::atomic<const char*>& slot : unfinished_files) {
    if (const char* expected = old_name; slot.compare_exchange_strong(expected, new_name)) return;
  }
}

[[noreturn]] void refuse_pipe(const std::string& path) {
  throw InputError("cannot write {}: this format needs a file, not a pipe or a terminal", path);
}

std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

template <class Error>
[[noreturn]] void cannot_write(const std::string& path, int reason = errno) {
  throw Error("cannot write {}: {}", path, std::strerror(reason));
}

}  // namespace

std::optional<std::filesystem::path> file_to_replace(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (path.empty()) cannot_write<InputError>("a file with no name", ENOENT);
  if (fs::is_directory(path, ignored)) cannot_write<InputError>(path, EISDIR);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write<InputError>(path);
  if (fs::is_other(path, ignored)) return std::nullopt;
  fs::path target = path;
  while (fs::is_symlink(target, ignored)) {
    if (fs::canonical(folder_of(target)).string().starts_with("/proc/")) return std::nullopt;
    target = folder_of(target) / fs::read_symlink(target);
  }
  return folder_of(target) / target.filename();
}

AtomicFile::AtomicFile(const std::string& path) : path_(path) {
  if (const auto target = file_to_replace(path)) {
    target_ = *target;
    if (access("/proc/self/fd", X_OK) == 0) {
      descriptor_ = open(target->parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    }
    // NFS and FAT have no nameless files.
    if (descriptor_ < 0)
      descriptor_ = open(name_temporary(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } else {
    descriptor_ = open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
  }
  if (descriptor_ < 0) {
    forget_temporary();
    cannot_write<InputError>(path);
  }
  struct stat old {};
  if (stat(target_.c_str(), &old) == 0) fchmod(descriptor_, old.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
  forget_temporary();
}

const char* AtomicFile::name_temporary() {
  temporary_ = folder_of(target_) / fmt::format(".wac-{:08x}.tmp", std::random_device()());
  replace_unfinished(nullptr, temporary_.c_str());
  return temporary_.c_str();
}

void AtomicFile::forget_temporary() {
  replace_unfinished(temporary_.c_str(), nullptr);
  temporary_.clear();
}

void AtomicFile::write(std::string_view bytes) {
  // The disk starts on what is there while the rest is made, which leaves commit() less to wait
  // for.
  if (!target_.empty() && unflushed_bytes_ >= 2 << 20) {
    sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
    unflushed_bytes_ = 0;
  }
  unflushed_bytes_ += std::ssize(bytes);
  while (!bytes.empty()) {
    const Index written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      cannot_write<Failure>(path_);
    }
  }
}

void AtomicFile::seek(Index position) {
  if (lseek(descriptor_, position, SEEK_SET) < 0) refuse_pipe(path_);
}

void AtomicFile::commit() {
  if (target_.empty() || descriptor_ < 0) return;
  if (fsync(descriptor_) != 0) cannot_write<Failure>(path_);
  // A link cannot replace a file, so a nameless one is named for the instant before its renaming.
  if (temporary_.empty()) {
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name_temporary(), AT_SYMLINK_FOLLOW) != 0) {
      cannot_write<Failure>(path_);
    }
  }
  if (close(std::exchange(descriptor_, -1)) != 0 ||
      rename(temporary_.c_str(), target_.c_str()) != 0) {
    cannot_write<Failure>(path_);
  }
  forget_temporary();
}

void write_file_atomically(const std::string& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void check_writable(const std::string& path) {
  // A pipe is not opened: its reader would take the closing for the end of the output.
  if (file_to_replace(path)) const AtomicFile trial(path);
}

void check_seekable(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_fifo(path, ignored)) refuse_pipe(path);
  if (std::filesystem::is_character_file(path, ignored)) AtomicFile(path).seek(0);
}

void remove_unfinished_files() {
  for (const std::atomic<const char*>& slot : unfinished_files) {
    if (const char* name = slot) unlink(name);
  }
}

}  // namespace wac
