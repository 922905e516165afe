#include "host/core/memory_cap.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "host/core/host_memory.h"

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

// Pages count only once they are touched, and several large blocks may be waiting for that.
void* count_at_once(void* memory, std::size_t bytes) {
  const Index cap = process_cap.load(std::memory_order_relaxed);
  if (cap == 0 || memory == nullptr || static_cast<Index>(bytes) < cap / 256) return memory;
  prefer_huge_pages(memory, bytes);
  for (std::size_t i = 0; i < bytes; i += 4096) std::atomic_ref(static_cast<char*>(memory)[i]) |= 0;
  return memory;
}

Index refused_process_bytes() { return refused_bytes; }

}  // namespace wac
