// OpenBLAS products, divided among our own threads.
#pragma once

#include "kernels/backend.h"

namespace wac::cpu {

template <class Real>
void multiply(const Product<Real>& product);

template <class Real>
void multiply_by_self(In<Real> a, Transpose transpose, View<Real> out, Real keep);

}  // namespace wac::cpu
