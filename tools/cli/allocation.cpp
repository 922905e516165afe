// Puts the program's allocations under the memory cap. The linker sends our own calls of malloc
// here, Eigen's among them; other libraries' are left alone, since many abort when one fails.
#include <malloc.h>

#include <algorithm>
#include <new>

#include "host/core/memory_cap.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {
void* __real_malloc(std::size_t bytes);
void* __real_calloc(std::size_t count, std::size_t bytes);
void* __real_realloc(void* memory, std::size_t bytes);

void* __wrap_malloc(std::size_t bytes) {
  return wac::may_allocate(bytes) ? wac::count_at_once(__real_malloc(bytes), bytes) : nullptr;
}
void* __wrap_calloc(std::size_t count, std::size_t bytes) {
  const std::size_t all = count * bytes;
  return wac::may_allocate(all) ? wac::count_at_once(__real_calloc(count, bytes), all) : nullptr;
}
void* __wrap_realloc(void* memory, std::size_t bytes) {
  const std::size_t more = bytes - std::min(bytes, malloc_usable_size(memory));
  return wac::may_allocate(more) ? wac::count_at_once(__real_realloc(memory, bytes), bytes)
                                 : nullptr;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

void* operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads): it still ends in free
  void* memory = __wrap_malloc(bytes == 0 ? 1 : bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
