#include "tools/cli/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "host/io/atomic_file.h"

namespace wac::cli {
namespace {

void end_tidily(int number) {
  remove_unfinished_files();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void guard_process() {
  // The next file to be opened would take a closed stream's place, and get its messages.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
    // nohup's choice stands.
    if (std::signal(number, end_tidily) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace wac::cli
