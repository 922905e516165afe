// Arithmetic for kernel bodies. std::max and its kin are host functions that nvcc cannot call.
#pragma once

#include <cmath>

#include "kernels/view.h"

#if defined(__x86_64__) && defined(_OPENMP) && !defined(__CUDACC__) && !defined(__clang__)
// glibc has vector forms of exp but declares them only under -ffast-math, which would drop NaN.
extern "C" __attribute__((simd("notinbranch"))) float expf(float) noexcept;   // NOLINT
extern "C" __attribute__((simd("notinbranch"))) double exp(double) noexcept;  // NOLINT
#endif

namespace wac {

template <class Real>
constexpr Real kInfinity = static_cast<Real>(HUGE_VAL);

template <class T>
WAC_SHARED T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WAC_SHARED T greater(T a, T b) {
  return a < b ? b : a;
}

template <class Real>
WAC_SHARED Real magnitude(Real value) {
  return value < 0 ? -value : value;
}

// Written so that NaN stays NaN, where `value > 0 ? value : 0` would report no loss.
template <class Real>
WAC_SHARED Real hinge(Real value) {
  return value < 0 ? Real{0} : value;
}

WAC_SHARED float exponential(float value) { return ::expf(value); }
WAC_SHARED double exponential(double value) { return ::exp(value); }
WAC_SHARED float logarithm(float value) { return ::logf(value); }
WAC_SHARED float root(float value) { return ::sqrtf(value); }
WAC_SHARED double root(double value) { return ::sqrt(value); }

// MurmurHash3's finalizer: the same pseudo-random bits for an index on every device.
WAC_SHARED std::uint32_t scramble(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16U)) * 0x85ebca6bU;
  bits = (bits ^ (bits >> 13U)) * 0xc2b2ae35U;
  return bits ^ (bits >> 16U);
}

// What one element adds to a reduction. Sums are double whatever the working precision.
struct Sums {
  double first = 0;
  double second = 0;
  double third = 0;
};

// The largest value among several, and the lowest index that has it.
template <class Real>
struct Best {
  Real value;
  Index index;
};

}  // namespace wac
