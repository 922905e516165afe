#pragma once

#include <chrono>
#include <set>
#include <string>

#include "host/core/monitor.h"

namespace wac::cli {

// Writes to standard error. Progress is one changing line on a terminal, and a line now and then in
// a log.
class TerminalMonitor final : public Monitor {
 public:
  bool is_quiet = false;

  ~TerminalMonitor() override { clear_progress(); }

  void note(std::string_view message) override;
  void warn(std::string_view message) override;
  void progress(std::string_view task, double done, double total) override;
  void clear_progress();

 private:
  std::set<std::string> warned_;
  std::chrono::steady_clock::time_point last_output_ = std::chrono::steady_clock::now();
  bool shows_progress_ = false;
};

}  // namespace wac::cli
