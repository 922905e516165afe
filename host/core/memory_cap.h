// --memory for a program that has its process to itself. The memory plans are estimates, and cover
// only the heavy steps; this is the fact behind them.
#pragma once

#include "kernels/view.h"

namespace wac {

void cap_process_memory(Index bytes);

// What the process holds if it has a cap, and otherwise 0.
Index capped_process_bytes();

// Whether the cap leaves room for an allocation. It allocates nothing itself. After one refusal it
// allows all, so that the error can be reported.
bool may_allocate(std::size_t bytes);

// What the process would have held with the allocation that was refused, or 0.
Index refused_process_bytes();

}  // namespace wac
