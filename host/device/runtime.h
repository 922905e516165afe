#pragma once

#include "host/device/context.h"

namespace wac {

struct RuntimeOptions {
  std::string device = "auto";
  int threads = 0;  // 0 is one per core
  std::optional<Index> memory;
  std::uint64_t seed = 0;
  bool joins_ranks = false;  // when started by mpirun

  bool operator==(const RuntimeOptions&) const = default;
};

// Owns what a Context refers to. Use it on the thread that made it.
class Runtime {
 public:
  Runtime(const RuntimeOptions& options, Monitor& monitor);

  const Context& context() const { return context_; }

 private:
  std::unique_ptr<Ranks> ranks_;
  ThreadLimit threads_;
  std::unique_ptr<Backend> backend_;
  Context context_;
};

// Bytes from "4G", "1.5GiB" or "512MB"; the units are powers of 1024.
Index parse_memory(const std::string& text);

}  // namespace wac
