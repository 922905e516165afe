#pragma once

#include <functional>

#include "kernels/view.h"

namespace wac {

// The threads that work started from the calling thread may use: by default one per core, within
// a container's quota and OMP_NUM_THREADS.
int thread_count();

// Sets thread_count() while it lives; 0 leaves it alone. OpenMP's own setting is not touched,
// because PyTorch in the same process shares it.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ~ThreadLimit();
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  int previous_;
};

// Runs task(i) for i < count on thread_count() threads, or serially when nested. If tasks throw,
// the exception of the lowest i is rethrown.
void parallel_for(Index count, const std::function<void(Index)>& task);

// Runs task(first, count) over consecutive ranges of at most `grain` that cover [0, total).
void parallel_ranges(Index total, Index grain, const std::function<void(Index, Index)>& task);

// Runs task(r) for each row of a matrix, in ranges that repay a thread.
template <class Rows, class Task>
void for_each_row(const Rows& matrix, Task task) {
  parallel_ranges(matrix.rows(), (1 << 15) / (matrix.cols() + 1), [&](Index first, Index count) {
    for (Index r = first; r < first + count; ++r) task(r);
  });
}

// As parallel_ranges(), but one after another.
template <class Task>
void for_each_block(Index total, Index grain, Task task) {
  for (Index first = 0; first < total; first += grain)
    task(first, grain < total - first ? grain : total - first);
}

constexpr Index divide_up(Index total, Index part) { return (total + part - 1) / part; }
constexpr Index round_up(Index total, Index part) { return divide_up(total, part) * part; }

}  // namespace wac
