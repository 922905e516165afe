#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "host/device/context.h"

namespace wac {

// Keeps a file per piece of work. The first rank alone reads and writes them.
class CheckpointFolder final : public Checkpoint {
 public:
  // A file is used only if it was saved under the same `identity`, which must cover all data and
  // settings. That takes a pass over the data, so it is asked for only when there is a file.
  CheckpointFolder(const Context& context, std::filesystem::path folder,
                   std::function<std::string()> identity, double seconds_between_saves = 2);

  bool restore(const std::string& name, const State& state) override;
  void offer(const std::string& name, const State& state) override;

  // Once the result is safe. It leaves any file that is not a checkpoint.
  static void discard(const std::filesystem::path& folder);

 private:
  using Clock = std::chrono::steady_clock;

  std::filesystem::path file_of(const std::string& name) const;
  std::uint64_t stamp(const std::string& name) const;
  bool is_usable(const std::string& name) const;

  Monitor& monitor_;
  Ranks& ranks_;
  std::filesystem::path folder_;
  std::function<std::string()> identity_;
  std::chrono::duration<double> least_interval_;
  std::chrono::duration<double> interval_;
  Clock::time_point last_save_ = Clock::now();
};

}  // namespace wac
