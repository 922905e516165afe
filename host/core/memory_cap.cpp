#include "host/core/memory_cap.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

namespace wac {
namespace {

// No plan fits in less, and a plan's refusal says how much is needed.
constexpr Index kLeastCap = 48 << 20;
constexpr std::size_t kBytesBetweenChecks = 1 << 18;

std::atomic<Index> process_cap = 0;
std::atomic<Index> refused_bytes = 0;

Index resident_bytes() {
  static const int kFile = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  char text[128] = {};
  long pages = 0;
  if (pread(kFile, text, sizeof text - 1, 0) > 0) std::sscanf(text, "%*s %ld", &pages);
  return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

void cap_process_memory(Index bytes) {
  // Or glibc learns to keep freed blocks of up to 32 MiB.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  process_cap = std::max(bytes, kLeastCap);
}

Index capped_process_bytes() {
  if (process_cap == 0) return 0;
  malloc_trim(0);
  return resident_bytes();
}

bool may_allocate(std::size_t bytes) {
  thread_local std::size_t unchecked = 0;
  const Index cap = process_cap.load(std::memory_order_relaxed);
  if (cap == 0 || (unchecked += bytes) < kBytesBetweenChecks) return true;
  unchecked = 0;
  // A plan that is a hair out should not end a long run.
  const double room = 1.02 * cap - bytes;
  if (resident_bytes() <= room || capped_process_bytes() <= room) return true;
  refused_bytes = resident_bytes() + bytes;
  process_cap = 0;
  return false;
}

Index refused_process_bytes() { return refused_bytes; }

}  // namespace wac
