#pragma once

#include <algorithm>

#include "kernels/pairs.h"

namespace wac::cpu {

// A team (see kernels/catalog.h) whose members are the vector lanes of one thread.
struct VectorTeam {
  template <class F>
  WAC_SHARED void for_each(Index count, F f) const {
#pragma omp simd
    for (Index i = 0; i < count; ++i) f(i);
  }

  template <class F>
  WAC_SHARED double sum(Index count, F f) const {
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (Index i = 0; i < count; ++i) total += f(i);
    return total;
  }

  // A maximum vectorizes and its index does not, so only the winning run is searched for it.
  template <class F>
  WAC_SHARED auto best(Index count, F f) const {
    using Real = decltype(f(Index{}));
    constexpr int kRun = 512;
    alignas(64) Real buffers[2][kRun];
    Real* values = buffers[0];
    Real* winning_values = buffers[1];
    Best<Real> best{-kInfinity<Real>, 0};
    int winning_length = 0;
    for (Index first = 0; first < count; first += kRun) {
      const int length = static_cast<int>(std::min<Index>(kRun, count - first));
      Real top = -kInfinity<Real>;
#pragma omp simd reduction(max : top)
      for (int i = 0; i < length; ++i) {
        const Real value = f(first + i);
        values[i] = value;
        top = value > top ? value : top;
      }
      if (top > best.value) {
        best = {top, first};
        winning_length = length;
        std::swap(values, winning_values);
      }
    }
    int place = winning_length;
#pragma omp simd reduction(min : place)
    for (int i = 0; i < winning_length; ++i) {
      place = std::min(place, winning_values[i] == best.value ? i : kRun);
    }
    return Best<Real>{best.value, best.index + place};
  }

  template <class Keep, class Emit>
  WAC_SHARED void compact(Index count, Keep keep, Emit emit) const {
    std::int32_t is_kept[kBlockImages];
    for_each(count, [&](Index i) { is_kept[i] = keep(i) ? 1 : 0; });
    std::int32_t kept[kBlockImages];
    Index total = 0;
    for (std::int32_t i = 0; i < count; ++i) {
      kept[total] = i;
      total += is_kept[i];
    }
    if (total == count) {
      for_each(count, [&](Index i) { emit(i, i); });
    } else {
      for (Index rank = 0; rank < total; ++rank) emit(kept[rank], rank);
    }
  }

  template <class F>
  WAC_SHARED void once(F f) const {
    f();
  }
};

}  // namespace wac::cpu
