#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "host/io/atomic_file.h"

struct zip;

namespace wac {

// Writes a zip64 archive of stored members, with fixed dates, atomically.
class ZipWriter {
 public:
  // Gives a member's next bytes, which last until the next call, and at its end none.
  using Pieces = std::function<std::string_view()>;

  explicit ZipWriter(const std::string& path);
  ~ZipWriter();

  // Its pieces are not asked for until begin_last() or commit().
  void add(const std::string& member, Pieces pieces);
  // A member whose pieces then come through write().
  void begin_last(const std::string& member);
  void write(std::string_view piece);  // an empty one ends it
  void commit();

 private:
  struct Member {
    ZipWriter& writer;
    Pieces next;
    std::string_view piece;
  };

  template <class Action>
  Index attempt(Action action) noexcept;
  void flush();
  void close();
  void hand_over(bool to_closer);

  AtomicFile file_;
  // libzip writes 8 KiB at a time. These gather, and go to the file while it makes the next.
  std::string pending_;
  Index pending_start_ = 0;
  std::string flushed_;
  std::future<void> flushing_;
  std::deque<Member> members_;
  std::exception_ptr failure_;  // held here while libzip's C frames return
  zip* archive_ = nullptr;

  // libzip asks for all bytes within zip_close(). For bytes that are given to it instead, that call
  // runs on a second thread, and the two take turns.
  std::thread closer_;
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  bool is_closers_turn_ = false;
  bool is_closed_ = false;
  std::string_view offered_;
};

}  // namespace wac
