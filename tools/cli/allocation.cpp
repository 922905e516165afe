// Puts the program's allocations before may_allocate(). The linker sends our own calls of malloc
// here, Eigen's among them; other libraries' are left alone, since many abort when one fails.
#include <new>

#include "host/core/memory_cap.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" void* __real_malloc(std::size_t bytes);
extern "C" void* __wrap_malloc(std::size_t bytes) {
  return wac::may_allocate(bytes) ? __real_malloc(bytes) : nullptr;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

void* operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads): it still ends in free
  void* memory = __wrap_malloc(bytes == 0 ? 1 : bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
