// cuBLAS is column-major, so it sees each of our matrices transposed.
#include "cuda/grid.cuh"
#include "cuda/products.h"

namespace wac::gpu {
namespace {

template <class Real, class Single, class Double>
auto for_precision(Single* single, Double* twice) {
  if constexpr (std::is_same_v<Real, float>) {
    return single;
  } else {
    return twice;
  }
}

cublasOperation_t operation(bool transposes) { return transposes ? CUBLAS_OP_T : CUBLAS_OP_N; }

template <class Real>
cublasComputeType_t arithmetic(ProductPrecision precision) {
  if (std::is_same_v<Real, double>) return CUBLAS_COMPUTE_64F;
  return precision == ProductPrecision::kRounded ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                 : CUBLAS_COMPUTE_32F;
}

// A lone row may have any stride, but cuBLAS checks it all the same.
template <class T>
Index leading_dimension(View<T> view) {
  return std::max(view.stride, view.cols);
}

// All that is left of a product of depth 0, whose operands may be null.
template <class Real>
struct KeepOnly {
  View<Real> out;
  Real keep;
  __device__ void operator()(Index r, Index c) const {
    out(r, c) = keep == 0 ? Real{0} : keep * out(r, c);
  }
};

// Copies the lower triangle to the upper, through a tile so that reads and writes both coalesce.
template <class Real>
__global__ void mirror_kernel(View<Real> matrix) {
  __shared__ Real tile[kWarp][kWarp + 1];  // the extra column avoids bank conflicts
  if (blockIdx.x > blockIdx.y) return;
  const Index top = Index{blockIdx.y} * kWarp;
  const Index left = Index{blockIdx.x} * kWarp;
  const unsigned x = threadIdx.x;
  for (unsigned y = threadIdx.y; y < kWarp; y += blockDim.y) {
    if (top + y < matrix.rows && left + x < top + y) tile[y][x] = matrix(top + y, left + x);
  }
  __syncthreads();
  for (unsigned y = threadIdx.y; y < kWarp; y += blockDim.y) {
    if (top + x < matrix.rows && left + y < top + x) matrix(left + y, top + x) = tile[x][y];
  }
}

}  // namespace

Products::Products(cudaStream_t stream) : stream_(stream) {
  constexpr const char* kAction = "starting cuBLAS";
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle), kAction);
  cublas_.reset(handle);
  check(cublasSetStream(handle, stream), kAction);
  check(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH), kAction);  // no TF32 unless asked for
}

// out' = op(b)' * op(a)'
template <class Real>
void Products::multiply(const Product<Real>& product) {
  const auto& [a, transpose_a, b, transpose_b, out, scale, keep, precision] = product;
  if (out.size() == 0) return;
  const Index depth = transpose_a == Transpose::kYes ? a.rows : a.cols;
  if (depth == 0) return launch_elements(stream_, out.rows, out.cols, KeepOnly<Real>{out, keep});
  const cudaDataType type = std::is_same_v<Real, float> ? CUDA_R_32F : CUDA_R_64F;
  check(cublasGemmEx_64(cublas_.get(), operation(transpose_b == Transpose::kYes),
                        operation(transpose_a == Transpose::kYes), out.cols, out.rows, depth,
                        &scale, b.data, type, leading_dimension(b), a.data, type,
                        leading_dimension(a), &keep, out.data, type, leading_dimension(out),
                        arithmetic<Real>(precision), CUBLAS_GEMM_DEFAULT),
        "multiplying matrices");
}

// cuBLAS's upper triangle is our lower one.
template <class Real>
void Products::multiply_by_self(In<Real> a, Transpose transpose, View<Real> out, Real keep) {
  if (out.size() == 0) return;
  const Index depth = transpose == Transpose::kYes ? a.rows : a.cols;
  if (depth == 0) return launch_elements(stream_, out.rows, out.cols, KeepOnly<Real>{out, keep});
  const Real one = 1;
  check(for_precision<Real>(cublasSsyrk_64, cublasDsyrk_64)(
            cublas_.get(), CUBLAS_FILL_MODE_UPPER, operation(transpose == Transpose::kNo), out.rows,
            depth, &one, a.data, leading_dimension(a), &keep, out.data, leading_dimension(out)),
        "multiplying a matrix by itself");
  const Index tiles = groups_of(kWarp, out.rows);
  launch(stream_, extent(tiles, tiles), extent(kWarp, kBlockThreads / kWarp), mirror_kernel<Real>,
         out);
}

// cuBLAS sees L' as an upper triangle, and each row as a column.
template <class Real>
void Products::solve_rows(In<Real> lower, Transpose transpose, View<Real> rows) {
  if (rows.size() == 0) return;
  const Real one = 1;
  check(for_precision<Real>(cublasStrsm_64, cublasDtrsm_64)(
            cublas_.get(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER,
            operation(transpose == Transpose::kNo), CUBLAS_DIAG_NON_UNIT, rows.cols, rows.rows,
            &one, lower.data, leading_dimension(lower), rows.data, leading_dimension(rows)),
        "solving a triangular system");
}

template void Products::solve_rows(In<float>, Transpose, View<float>);
template void Products::solve_rows(In<double>, Transpose, View<double>);
template void Products::multiply(const Product<float>&);
template void Products::multiply(const Product<double>&);
template void Products::multiply_by_self(In<float>, Transpose, View<float>, float);
template void Products::multiply_by_self(In<double>, Transpose, View<double>, double);

}  // namespace wac::gpu
