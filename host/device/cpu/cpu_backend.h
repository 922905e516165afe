#pragma once

#include <memory>

#include "kernels/backend.h"

namespace wac {

// OpenBLAS products and the shared kernel bodies, vectorized, on thread_count() threads.
std::unique_ptr<Backend> open_cpu_backend();

}  // namespace wac
