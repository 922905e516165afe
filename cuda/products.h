#pragma once

#include <cublas_v2.h>

#include "cuda/resources.h"
#include "kernels/backend.h"

namespace wac::gpu {

// Dense products by cuBLAS, in the full precision of their type unless a product allows less.
class Products {
 public:
  explicit Products(cudaStream_t stream);

  template <class Real>
  void multiply(const Product<Real>& product);

  template <class Real>
  void multiply_by_self(In<Real> a, Transpose transpose, View<Real> out, Real keep);

  template <class Real>
  void solve_rows(In<Real> lower, Transpose transpose, View<Real> rows);

 private:
  cudaStream_t stream_;
  Owned<cublasHandle_t, cublasDestroy> cublas_;
};

}  // namespace wac::gpu
