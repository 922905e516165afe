#include "host/core/parallel.h"

#include <cblas.h>
#include <pthread.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <map>
#include <mutex>

#include "host/core/cgroups.h"

namespace wac {
namespace {

thread_local int thread_limit = 0;
thread_local bool is_in_task = false;
bool is_forked_child = false;

// OpenBLAS's own threads would spin against ours, so each of our threads calls it serially.
// Those do not survive a fork.
const bool kThreadsAreSetUp = [] {
  scipy_openblas_set_num_threads(1);
  return pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; }) == 0;
}();

int usual_thread_count() {
  const int cores = Cgroups().limit_cores(tbb::info::default_concurrency());
  const char* text = std::getenv("OMP_NUM_THREADS");
  const long asked = text == nullptr ? 0 : std::strtol(text, nullptr, 10);
  return asked > 0 && asked < cores ? static_cast<int>(asked) : cores;
}

// Unlike OpenMP, TBB never waits for a thread that has yet to start, so a core that is busy with
// another program costs only its share.
template <class Work>
void on_threads(int threads, Work work) {
  static const int kCores = tbb::info::default_concurrency();
  thread_local std::map<int, tbb::task_arena> arenas;
  auto& arena = arenas.try_emplace(threads, std::min(threads, kCores)).first->second;
  arena.execute([&] {
    tbb::parallel_for(
        0, threads, [&](int) { work(); }, tbb::simple_partitioner());
  });
}

}  // namespace

int thread_count() {
  static const int kUsual = usual_thread_count();
  if (is_forked_child || is_in_task) return 1;
  return thread_limit > 0 ? thread_limit : kUsual;
}

ThreadLimit::ThreadLimit(int threads) : previous_(thread_limit) {
  if (threads > 0) thread_limit = threads;
}

ThreadLimit::~ThreadLimit() { thread_limit = previous_; }

void parallel_for(Index count, const std::function<void(Index)>& task) {
  const int threads = thread_count();
  if (threads == 1 || count <= 1) {
    for (Index i = 0; i < count; ++i) task(i);
    return;
  }
  std::mutex mutex;
  std::exception_ptr failure;
  std::atomic<Index> failed_at = count;
  std::atomic<Index> next = 0;
  on_threads(threads, [&] {
    is_in_task = true;
    for (Index i = next++; i < failed_at; i = next++) {
      try {
        task(i);
      } catch (...) {
        const std::lock_guard lock(mutex);
        if (i < failed_at) {
          failed_at = i;
          failure = std::current_exception();
        }
      }
    }
    is_in_task = false;
  });
  if (failure) std::rethrow_exception(failure);
}

void parallel_ranges(Index total, Index grain, const std::function<void(Index, Index)>& task) {
  grain = std::max<Index>(grain, 1);
  parallel_for(divide_up(total, grain),
               [&](Index i) { task(i * grain, std::min(grain, total - i * grain)); });
}

}  // namespace wac
