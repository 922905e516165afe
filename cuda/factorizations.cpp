#include "cuda/factorizations.h"

#include <algorithm>
#include <vector>

#include "cuda/check.h"

namespace wac::gpu {

Factorizations::Factorizations(cudaStream_t stream, Transfers& transfers, Pool& pool)
    : transfers_(transfers), pool_(pool) {
  constexpr const char* kAction = "starting cuSOLVER";
  cusolverDnHandle_t handle = nullptr;
  check(cusolverDnCreate(&handle), kAction);
  cusolver_.reset(handle);
  check(cusolverDnSetStream(handle, stream), kAction);
  cusolverDnParams_t parameters = nullptr;
  check(cusolverDnCreateParams(&parameters), kAction);
  parameters_.reset(parameters);
}

template <class Sizes, class Routine, class... Arguments>
int Factorizations::call(const char* action, Sizes sizes, Routine routine, Arguments... arguments) {
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check(sizes(cusolver_.get(), parameters_.get(), arguments..., &device_bytes, &host_bytes),
        action);

  const Pool::Loan device_space =
      pool_.lend(static_cast<Index>(device_bytes), "cuSOLVER's working space");
  std::vector<std::byte> host_space(host_bytes);
  const Pool::Loan verdict = pool_.lend(sizeof(int), "cuSOLVER's status");
  int* device_info = reinterpret_cast<int*>(verdict.get());
  check(routine(cusolver_.get(), parameters_.get(), arguments..., device_space.get(), device_bytes,
                host_space.data(), host_bytes, device_info),
        action);

  int info = 0;
  transfers_.download(as_bytes(row_view(device_info, 1)), as_bytes(row_view(&info, 1)));
  return info;
}

// cuSOLVER's columns are our rows.
void Factorizations::eigendecompose(View<double> matrix, double* eigenvalues) {
  if (matrix.rows == 0) return;
  const int info =
      call("computing an eigendecomposition", cusolverDnXsyevd_bufferSize, cusolverDnXsyevd,
           CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, matrix.rows, CUDA_R_64F, matrix.data,
           std::max(matrix.stride, matrix.cols), CUDA_R_64F, eigenvalues, CUDA_R_64F);
  if (info != 0) {
    throw std::runtime_error("an eigendecomposition failed (cuSOLVER's info is " +
                             std::to_string(info) + ")");
  }
}

template <class Real>
bool Factorizations::cholesky(View<Real> matrix) {
  const cudaDataType type = std::is_same_v<Real, float> ? CUDA_R_32F : CUDA_R_64F;
  return matrix.rows == 0 || call("factorizing a matrix", cusolverDnXpotrf_bufferSize,
                                  cusolverDnXpotrf, CUBLAS_FILL_MODE_UPPER, matrix.rows, type,
                                  matrix.data, std::max(matrix.stride, matrix.cols), type) == 0;
}

template bool Factorizations::cholesky(View<float>);
template bool Factorizations::cholesky(View<double>);

}  // namespace wac::gpu
