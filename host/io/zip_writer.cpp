#include "host/io/zip_writer.h"

#include <zip.h>

#include <utility>

#include "host/core/error.h"

namespace wac {

template <class Action>
Index ZipWriter::attempt(Action action) noexcept {
  try {
    return action();
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
    return -1;
  }
}

ZipWriter::ZipWriter(const std::string& path) : file_(path) {
  file_.seek(0);  // each header is completed after its member, so a pipe is refused here
  const auto serve = [](void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    ZipWriter& writer = *static_cast<ZipWriter*>(self);
    return writer.attempt([&]() -> Index {
      switch (command) {
        case ZIP_SOURCE_SUPPORTS:
          return ZIP_SOURCE_SUPPORTS_WRITABLE;
        case ZIP_SOURCE_WRITE:
          if (writer.pending_.append(static_cast<char*>(data), length).size() >= 1 << 20)
            writer.flush();
          return static_cast<Index>(length);
        case ZIP_SOURCE_TELL_WRITE:
          return writer.pending_start_ + std::ssize(writer.pending_);
        case ZIP_SOURCE_SEEK_WRITE:  // always from the start
          writer.flush();
          writer.pending_start_ = static_cast<zip_source_args_seek_t*>(data)->offset;
          return 0;
        default:
          return 0;
      }
    });
  };
  archive_ =
      zip_open_from_source(zip_source_function_create(serve, this, nullptr), ZIP_TRUNCATE, nullptr);
  if (archive_ == nullptr) throw std::bad_alloc();
}

ZipWriter::~ZipWriter() {
  if (closer_.joinable()) {
    offered_ = {};
    hand_over(true);
    closer_.join();
  }
  zip_discard(archive_);
}

void ZipWriter::add(const std::string& member, Pieces pieces) {
  const auto serve = [](void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    Member& own = *static_cast<Member*>(self);
    return own.writer.attempt([&]() -> Index {
      if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_READABLE;
      if (command != ZIP_SOURCE_READ || !own.next) return 0;
      if (own.piece.empty()) own.piece = own.next();
      const size_t count = own.piece.copy(static_cast<char*>(data), length);
      own.piece.remove_prefix(count);
      if (count == 0) own.next = nullptr;  // which frees its memory
      return static_cast<Index>(count);
    });
  };
  constexpr zip_uint16_t kFirstOfJanuary1980 = 0x21;
  zip_source_t* source = zip_source_function(
      archive_, serve, &members_.emplace_back(Member{*this, std::move(pieces)}));
  const Index index = zip_file_add(archive_, member.c_str(), source, 0);
  if (index < 0) {
    zip_source_free(source);
    throw Failure("cannot add {} to an archive: {}", member, zip_strerror(archive_));
  }
  zip_set_file_compression(archive_, index, ZIP_CM_STORE, 0);
  zip_file_set_dostime(archive_, index, 0, kFirstOfJanuary1980, 0);
}

void ZipWriter::flush() {
  if (flushing_.valid()) flushing_.get();
  std::swap(pending_, flushed_);
  pending_.clear();
  file_.seek(std::exchange(pending_start_, pending_start_ + std::ssize(flushed_)));
  flushing_ = std::async(flushed_.size() < 1 << 18 ? std::launch::deferred : std::launch::async,
                         [this] { file_.write(flushed_); });
}

void ZipWriter::close() {
  attempt([&] {
    if (zip_close(archive_) != 0)
      throw Failure("cannot write an archive: {}", zip_strerror(archive_));
    archive_ = nullptr;
    flush();
    flushing_.get();
    return 0;
  });
}

void ZipWriter::hand_over(bool to_closer) {
  std::unique_lock lock(mutex_);
  is_closers_turn_ = to_closer;
  turn_changed_.notify_one();
  turn_changed_.wait(lock, [&] { return is_closers_turn_ != to_closer || is_closed_; });
}

void ZipWriter::begin_last(const std::string& member) {
  add(member, [this] {
    hand_over(false);
    return offered_;
  });
  std::unique_lock lock(mutex_);
  is_closers_turn_ = true;
  closer_ = std::thread([this] {
    close();
    const std::lock_guard closing(mutex_);
    is_closed_ = true;
    turn_changed_.notify_one();
  });
  turn_changed_.wait(lock, [&] { return !is_closers_turn_ || is_closed_; });
}

void ZipWriter::write(std::string_view piece) {
  offered_ = piece;
  hand_over(true);
  if (failure_) std::rethrow_exception(failure_);
}

void ZipWriter::commit() {
  closer_.joinable() ? write({}) : close();
  if (failure_) std::rethrow_exception(failure_);
  file_.commit();
}

}  // namespace wac
