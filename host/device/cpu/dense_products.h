// OpenBLAS products, divided among our own threads.
#pragma once

#include <algorithm>

#include "kernels/backend.h"

namespace wac::cpu {

template <class Real, class Single, class Double>
auto routine_for(Single* single, Double* twice) {
  if constexpr (std::is_same_v<Real, float>) {
    return single;
  } else {
    return twice;
  }
}

// The leading dimension, which BLAS checks even for a lone row.
template <class T>
int leading(View<T> view) {
  return std::max<Index>({view.stride, view.cols, 1});
}

template <class Real>
void multiply(const Product<Real>& product);

template <class Real>
void multiply_by_self(In<Real> a, Transpose transpose, View<Real> out, Real keep);

}  // namespace wac::cpu
