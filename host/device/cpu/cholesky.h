// Algebra::factorize() and solve_rows(), on our own threads.
#pragma once

#include "kernels/backend.h"

namespace wac::cpu {

template <class Real>
bool factorize(View<Real> matrix);

template <class Real>
void solve_rows(In<Real> lower, Transpose transpose, View<Real> rows);

}  // namespace wac::cpu
