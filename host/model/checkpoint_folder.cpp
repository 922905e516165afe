// A file is the state's bytes, then their hash seeded with the work's identity.
#include "host/model/checkpoint_folder.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fstream>

#include "host/core/error.h"
#include "host/io/atomic_file.h"

namespace wac {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStateSuffix = ".state";

class RunningHash {
 public:
  explicit RunningHash(std::uint64_t seed) { XXH64_reset(&state_, seed); }
  void add(std::string_view bytes) { XXH64_update(&state_, bytes.data(), bytes.size()); }
  std::uint64_t value() const { return XXH64_digest(&state_); }

 private:
  XXH64_state_t state_{};
};

std::uint64_t hash_of(std::string_view text) { return XXH64(text.data(), text.size(), 0); }

class Saver final : public Archive {
 public:
  Saver(const fs::path& path, std::uint64_t stamp) : file_(path), hash_(stamp) {}

  bool is_restoring() const override { return false; }
  void bytes(std::span<std::byte> bytes) override {
    const std::string_view characters(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    hash_.add(characters);
    file_.write(characters);
  }
  void commit() {
    std::uint64_t hash = hash_.value();
    value(hash);
    file_.commit();
  }

 private:
  AtomicFile file_;
  RunningHash hash_;
};

class Restorer final : public Archive {
 public:
  Restorer(const fs::path& path, Ranks& ranks)
      : path_(path), file_(path, std::ios::binary), ranks_(ranks) {}

  bool is_restoring() const override { return true; }
  void bytes(std::span<std::byte> bytes) override {
    if (ranks_.rank() == 0 &&
        !file_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
      throw Failure("{} changed while it was being read", path_.string());
    }
    ranks_.take_from_first(bytes);
  }

 private:
  fs::path path_;
  std::ifstream file_;
  Ranks& ranks_;
};

}  // namespace

CheckpointFolder::CheckpointFolder(const Context& context, fs::path folder,
                                   std::function<std::string()> identity,
                                   double seconds_between_saves)
    : monitor_(context.monitor),
      ranks_(context.ranks),
      folder_(std::move(folder)),
      identity_(std::move(identity)),
      least_interval_(seconds_between_saves),
      interval_(seconds_between_saves) {}

fs::path CheckpointFolder::file_of(const std::string& name) const {
  return folder_ / fmt::format("{:016x}{}", hash_of(name), kStateSuffix);
}

std::uint64_t CheckpointFolder::stamp(const std::string& name) const {
  return hash_of(identity_() + name);
}

bool CheckpointFolder::is_usable(const std::string& name) const {
  std::error_code missing;
  const auto size = static_cast<Index>(fs::file_size(file_of(name), missing));
  if (missing) return false;
  std::ifstream file(file_of(name), std::ios::binary);
  RunningHash hash(stamp(name));
  std::uint64_t saved_hash = 0;
  std::string piece;
  for (Index left = size - Index{sizeof saved_hash}; left > 0; left -= std::ssize(piece)) {
    piece.resize(std::min<Index>(left, 1 << 20));
    file.read(piece.data(), std::ssize(piece));
    hash.add(piece);
  }
  const bool is_usable = file.read(reinterpret_cast<char*>(&saved_hash), sizeof saved_hash) &&
                         saved_hash == hash.value();
  monitor_.note(fmt::format(
      fmt::runtime(
          is_usable ? "{}: resuming from the checkpoint in {}"
                    : "{}: starting afresh, as the checkpoint in {} is of other data or settings"),
      name, folder_.string()));
  return is_usable;
}

bool CheckpointFolder::restore(const std::string& name, const State& state) {
  if (folder_.empty()) return false;
  bool is_found = ranks_.rank() == 0 && is_usable(name);
  ranks_.take_from_first(std::as_writable_bytes(std::span(&is_found, 1)));
  if (!is_found) return false;
  Restorer restorer(file_of(name), ranks_);
  state(restorer);
  return true;
}

void CheckpointFolder::offer(const std::string& name, const State& state) {
  if (folder_.empty() || ranks_.rank() != 0 || Clock::now() - last_save_ < interval_) return;
  const std::uint64_t own_stamp = stamp(name);
  const Clock::time_point start = Clock::now();
  try {
    fs::create_directory(folder_);
    Saver saver(file_of(name), own_stamp);
    state(saver);
    saver.commit();
  } catch (const std::exception& error) {
    monitor_.warn(fmt::format("going on without a new checkpoint: {}", error.what()));
    least_interval_ =
        std::max<std::chrono::duration<double>>(least_interval_, std::chrono::minutes(10));
  }
  last_save_ = Clock::now();
  // Saving takes no more than a few percent of the time.
  interval_ = least_interval_.count() == 0 ? least_interval_
                                           : std::max<std::chrono::duration<double>>(
                                                 least_interval_, 30 * (last_save_ - start));
}

void CheckpointFolder::discard(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    if (file.extension() == kStateSuffix || file.filename().string().starts_with(".wac-"))
      fs::remove(file, ignored);
  }
  if (fs::is_directory(folder, ignored)) fs::remove(folder, ignored);
}

}  // namespace wac
