// Products of the host's own matrices, on all of its threads. Eigen's use one.
#pragma once

#include "host/core/matrix.h"
#include "host/device/cpu/dense_products.h"

namespace wac {

// a * b, or with kYes a * b'
inline Matrix product(const Matrix& a, const Matrix& b, Transpose transpose_b = Transpose::kNo) {
  Matrix out = large_matrix<double>(a.rows(), transpose_b == Transpose::kNo ? b.cols() : b.rows());
  cpu::multiply<double>({view_of(a), Transpose::kNo, view_of(b), transpose_b, view_of(out)});
  return out;
}

}  // namespace wac
