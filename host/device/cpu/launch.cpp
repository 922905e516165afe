#include "host/device/cpu/launch.h"

#include <algorithm>
#include <vector>

#include "host/core/parallel.h"
#include "host/core/vectorize.h"
#include "host/device/cpu/team.h"

namespace wac::cpu {
namespace {

// Elements per task: enough to hide the cost of handing it out, few enough to stay in cache.
constexpr Index kTaskElements = 1 << 14;

struct Patch {
  Index first_row;
  Index end_row;
  Index first_col;
  Index end_col;
};

// Cuts a shape into patches, by the shape alone so that sums do not depend on the thread count.
class Patches {
 public:
  Patches(Index rows, Index cols)
      : rows_(rows),
        cols_(cols),
        height_(std::max<Index>(1, kTaskElements / std::max<Index>(cols, 1))),
        down_(divide_up(rows, height_)) {}

  Index across() const { return divide_up(cols_, kTaskElements); }
  Index count() const { return down_ * across(); }
  // Down first: a row that all rows are multiplied by is then still in cache.
  Patch operator[](Index i) const {
    const Index row = i % down_ * height_;
    const Index col = i / down_ * kTaskElements;
    return {row, std::min(row + height_, rows_), col, std::min(col + kTaskElements, cols_)};
  }

 private:
  Index rows_;
  Index cols_;
  Index height_;
  Index down_;
};

// The bodies are copied so that the compiler knows that their stores cannot change them.
template <class Body>
WAC_VECTORIZED void run_patch(const Body& shared_body, Patch patch) {
  const Body body = shared_body;
  for (Index r = patch.first_row; r < patch.end_row; ++r) {
#pragma omp simd
    for (Index c = patch.first_col; c < patch.end_col; ++c) body(r, c);
  }
}

template <class Body>
WAC_SHARED void add_term(const Body& body, Index r, Index c, double& first, double& second,
                         double& third) {
  const Sums term = body(r, c);
  first += term.first;
  second += term.second;
  third += term.third;
}

template <class Body>
WAC_VECTORIZED void sum_patch(const Body& shared_body, Patch patch, Sums* row_totals) {
  const Body body = shared_body;
  for (Index r = patch.first_row; r < patch.end_row; ++r) {
    double first = 0;
    double second = 0;
    double third = 0;
    // With `omp simd`, GCC gives a loop that also reads bytes only two lanes.
#pragma GCC ivdep
    for (Index c = patch.first_col; c < patch.end_col; ++c) {
      add_term(body, r, c, first, second, third);
    }
    row_totals[r] = {first, second, third};
  }
}

template <class Body>
WAC_VECTORIZED void run_teams(const Body& shared_body, Index first, Index count) {
  const Body body = shared_body;
  VectorTeam team;
  for (Index problem = first; problem < first + count; ++problem) body(team, problem);
}

}  // namespace

void for_each(Index rows, Index cols, const ElementBody& any_body) {
  const Patches patches(rows, cols);
  std::visit(
      [&](const auto& body) {
        parallel_for(patches.count(), [&](Index i) { run_patch(body, patches[i]); });
      },
      any_body);
}

void sum_rows(Index rows, Index cols, const SumBody& any_body, Sums* totals) {
  const Patches patches(rows, cols);
  thread_local std::vector<Sums> scratch;
  scratch.resize(rows * patches.across());
  Sums* parts = scratch.data();
  std::visit(
      [&](const auto& body) {
        parallel_for(patches.count(), [&](Index i) {
          const Patch patch = patches[i];
          sum_patch(body, patch, parts + patch.first_col / kTaskElements * rows);
        });
      },
      any_body);
  for (Index r = 0; r < rows; ++r) {
    Sums total;
    for (Index k = 0; k < patches.across(); ++k) {
      add_term(Total{parts + r}, 0, k * rows, total.first, total.second, total.third);
    }
    totals[r] = total;
  }
}

void for_each_team(Index problems, const TeamBody& any_body) {
  // Small ranges balance the load, because problems take very unequal times.
  const Index grain = divide_up(problems, Index{64} * thread_count());
  std::visit(
      [&](const auto& body) {
        parallel_ranges(problems, grain,
                        [&](Index first, Index count) { run_teams(body, first, count); });
      },
      any_body);
}

}  // namespace wac::cpu
