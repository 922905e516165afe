#include "tools/cli/terminal_monitor.h"

#include <fmt/core.h>
#include <unistd.h>

#include "tools/cli/output.h"

namespace wac::cli {

void TerminalMonitor::clear_progress() {
  if (shows_progress_) print_message("\r\033[K");
  shows_progress_ = false;
}

void TerminalMonitor::note(std::string_view message) {
  if (is_quiet) return;
  clear_progress();
  print_message(printable(message) + "\n");
}

void TerminalMonitor::warn(std::string_view message) {
  if (!warned_.emplace(message).second) return;  // an early check may have said it already

  clear_progress();
  print_message("warning: " + printable(message) + "\n");
}

void TerminalMonitor::progress(std::string_view task, double done, double total) {
  using namespace std::chrono_literals;
  static const bool kIsTerminal = isatty(STDERR_FILENO) != 0;
  const auto now = std::chrono::steady_clock::now();
  if (is_quiet || now - last_output_ < (kIsTerminal ? 250ms : 3s)) return;
  last_output_ = now;
  clear_progress();
  const std::string amount =
      total > 0 ? fmt::format("{:.0f}%", 100 * done / total) : fmt::format("step {}", done);
  print_message(fmt::format("{}: {}{}", printable(task), amount, kIsTerminal ? "" : "\n"));
  shows_progress_ = kIsTerminal;
}

}  // namespace wac::cli
