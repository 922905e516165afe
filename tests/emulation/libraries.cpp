// cuBLAS and cuSOLVER: arguments are checked as NVIDIA documents them, and OpenBLAS does the work.
#include <cblas.h>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <lapacke.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "tests/emulation/memory.h"
#include "tests/emulation/rules.h"
#include "tests/emulation/streams.h"

namespace wac::emulation {

struct Library : Resource {
  cudaStream_t stream = nullptr;

  void run(std::function<void()> work) const {
    require_current();
    enqueue(stream, std::move(work));
  }
};

}  // namespace wac::emulation

struct cublasContext : wac::emulation::Library {};
struct cusolverDnContext : wac::emulation::Library {};
struct cusolverDnParams : wac::emulation::Resource {};

namespace wac::emulation {
namespace {

using std::int64_t;

// op(matrix) is rows x cols, in column-major storage.
template <class Real>
void require_operand(const Real* matrix, cublasOperation_t operation, int64_t rows, int64_t cols,
                     int64_t leading) {
  if (operation != CUBLAS_OP_N) std::swap(rows, cols);
  require(rows > 0 && cols > 0, "a matrix given to a library must not be empty");
  require(leading >= rows, "a leading dimension must be at least the number of rows");
  require_device_matrix(matrix, rows, cols, leading);
}

CBLAS_TRANSPOSE as_cblas(cublasOperation_t operation) {
  return operation == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
}

// Keeps TF32's 10 bits of fraction. It truncates, which is the worse of what a card may do.
void sgemm_in_tf32(CBLAS_ORDER order, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int64_t m,
                   int64_t n, int64_t k, float alpha, const float* a, int64_t lda, const float* b,
                   int64_t ldb, float beta, float* c, int64_t ldc) {
  const auto truncated = [](const float* matrix, CBLAS_TRANSPOSE operation, int64_t rows,
                            int64_t cols, int64_t leading) {
    if (operation != CblasNoTrans) std::swap(rows, cols);
    std::vector<float> values(cols * leading);
    for (int64_t first = 0; first < cols * leading; first += leading) {
      for (int64_t i = first; i < first + rows; ++i)
        values[i] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(matrix[i]) & ~0x1fffU);
    }
    return values;
  };
  scipy_cblas_sgemm(order, transa, transb, m, n, k, alpha, truncated(a, transa, m, k, lda).data(),
                    lda, truncated(b, transb, k, n, ldb).data(), ldb, beta, c, ldc);
}

template <auto kGemm, class Real>
cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                    int64_t m, int64_t n, int64_t k, Real alpha, const Real* a, int64_t lda,
                    const Real* b, int64_t ldb, Real beta, Real* c, int64_t ldc) {
  require_operand(a, transa, m, k, lda);
  require_operand(b, transb, k, n, ldb);
  require_operand(c, CUBLAS_OP_N, m, n, ldc);
  require(c != a && c != b, "a product must not overwrite an operand");
  handle->run([=] {
    kGemm(CblasColMajor, as_cblas(transa), as_cblas(transb), m, n, k, alpha, a, lda, b, ldb, beta,
          c, ldc);
  });
  return CUBLAS_STATUS_SUCCESS;
}

template <auto kSyrk, class Real>
cublasStatus_t syrk(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
                    int64_t n, int64_t k, Real alpha, const Real* a, int64_t lda, Real beta,
                    Real* c, int64_t ldc) {
  require(uplo != CUBLAS_FILL_MODE_FULL, "syrk fills one triangle");
  require_operand(a, trans, n, k, lda);
  require_operand(c, CUBLAS_OP_N, n, n, ldc);
  handle->run([=] {
    kSyrk(CblasColMajor, uplo == CUBLAS_FILL_MODE_UPPER ? CblasUpper : CblasLower, as_cblas(trans),
          n, k, alpha, a, lda, beta, c, ldc);
  });
  return CUBLAS_STATUS_SUCCESS;
}

template <auto kTrsm, class Real>
cublasStatus_t trsm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                    cublasOperation_t trans, cublasDiagType_t diag, int64_t m, int64_t n,
                    Real alpha, const Real* a, int64_t lda, Real* b, int64_t ldb) {
  require(side == CUBLAS_SIDE_LEFT && diag == CUBLAS_DIAG_NON_UNIT, "no other solve is emulated");
  require_operand(a, CUBLAS_OP_N, m, m, lda);
  require_operand(b, CUBLAS_OP_N, m, n, ldb);
  handle->run([=] {
    kTrsm(CblasColMajor, CblasLeft, uplo == CUBLAS_FILL_MODE_UPPER ? CblasUpper : CblasLower,
          as_cblas(trans), CblasNonUnit, m, n, alpha, a, lda, b, ldb);
  });
  return CUBLAS_STATUS_SUCCESS;
}

// Unequal, so that mixing them up shows.
std::size_t device_workspace_bytes(int64_t n) { return 16 * n * n + 256; }
std::size_t host_workspace_bytes(int64_t n) { return 8 * n + 24; }

// Checks a factorization's working space, and runs `work`, which returns LAPACK's info.
cusolverStatus_t with_workspace(cusolverDnHandle_t handle, int64_t n, void* on_device,
                                std::size_t device_bytes, void* on_host, std::size_t host_bytes,
                                int* info, const std::function<int()>& work) {
  require(device_bytes >= device_workspace_bytes(n) && host_bytes >= host_workspace_bytes(n),
          "cuSOLVER needs both of the workspaces that it asked for");
  require(is_host_address(reinterpret_cast<std::uintptr_t>(on_host)),
          "cuSOLVER's host workspace must be on the host");
  require_device(on_device, device_bytes);
  require_device(info, sizeof(int));
  handle->run([=] {
    std::memset(on_device, 0, device_bytes);
    std::memset(on_host, 0, host_bytes);
    *info = work();
  });
  return CUSOLVER_STATUS_SUCCESS;
}

}  // namespace

extern "C" {

const char* cublasGetStatusString(cublasStatus_t /*status*/) {
  return "the resource allocation failed";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (allocation_fails()) return CUBLAS_STATUS_ALLOC_FAILED;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  handle->require_current();
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId) {
  handle->stream = streamId;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t mode) {
  require(mode == CUBLAS_DEFAULT_MATH || mode == CUBLAS_PEDANTIC_MATH,
          "only a product that asks for it may lose precision");
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t transa,
                               cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                               const void* alpha, const void* A, cudaDataType Atype, int64_t lda,
                               const void* B, cudaDataType Btype, int64_t ldb, const void* beta,
                               void* C, cudaDataType Ctype, int64_t ldc,
                               cublasComputeType_t computeType, cublasGemmAlgo_t /*algo*/) {
  const cudaDataType type = computeType == CUBLAS_COMPUTE_64F ? CUDA_R_64F : CUDA_R_32F;
  require(Atype == type && Btype == type && Ctype == type,
          "the matrices' types must suit the compute type");
  const auto run = [&]<class Real, auto kGemm>() {
    return gemm<kGemm>(handle, transa, transb, m, n, k, *static_cast<const Real*>(alpha),
                       static_cast<const Real*>(A), lda, static_cast<const Real*>(B), ldb,
                       *static_cast<const Real*>(beta), static_cast<Real*>(C), ldc);
  };
  if (computeType == CUBLAS_COMPUTE_64F) return run.operator()<double, scipy_cblas_dgemm>();
  if (computeType == CUBLAS_COMPUTE_32F) return run.operator()<float, scipy_cblas_sgemm>();
  require(computeType == CUBLAS_COMPUTE_32F_FAST_TF32, "no other compute type is emulated");
  return run.operator()<float, sgemm_in_tf32>();
}

cublasStatus_t cublasSsyrk_64(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
                              int64_t n, int64_t k, const float* alpha, const float* A, int64_t lda,
                              const float* beta, float* C, int64_t ldc) {
  return syrk<scipy_cblas_ssyrk>(handle, uplo, trans, n, k, *alpha, A, lda, *beta, C, ldc);
}

cublasStatus_t cublasDsyrk_64(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
                              int64_t n, int64_t k, const double* alpha, const double* A,
                              int64_t lda, const double* beta, double* C, int64_t ldc) {
  return syrk<scipy_cblas_dsyrk>(handle, uplo, trans, n, k, *alpha, A, lda, *beta, C, ldc);
}

cublasStatus_t cublasStrsm_64(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                              cublasOperation_t trans, cublasDiagType_t diag, int64_t m, int64_t n,
                              const float* alpha, const float* A, int64_t lda, float* B,
                              int64_t ldb) {
  return trsm<scipy_cblas_strsm>(handle, side, uplo, trans, diag, m, n, *alpha, A, lda, B, ldb);
}

cublasStatus_t cublasDtrsm_64(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                              cublasOperation_t trans, cublasDiagType_t diag, int64_t m, int64_t n,
                              const double* alpha, const double* A, int64_t lda, double* B,
                              int64_t ldb) {
  return trsm<scipy_cblas_dtrsm>(handle, side, uplo, trans, diag, m, n, *alpha, A, lda, B, ldb);
}

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  if (allocation_fails()) return CUSOLVER_STATUS_ALLOC_FAILED;
  *handle = new cusolverDnContext;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
  handle->require_current();
  delete handle;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t streamId) {
  handle->stream = streamId;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t* params) {
  *params = new cusolverDnParams;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params) {
  delete params;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXsyevd_bufferSize(
    cusolverDnHandle_t /*handle*/, cusolverDnParams_t /*params*/, cusolverEigMode_t /*jobz*/,
    cublasFillMode_t /*uplo*/, int64_t n, cudaDataType /*dataTypeA*/, const void* /*A*/,
    int64_t /*lda*/, cudaDataType /*dataTypeW*/, const void* /*W*/, cudaDataType /*computeType*/,
    std::size_t* workspaceInBytesOnDevice, std::size_t* workspaceInBytesOnHost) {
  *workspaceInBytesOnDevice = device_workspace_bytes(n);
  *workspaceInBytesOnHost = host_workspace_bytes(n);
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXsyevd(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/,
                                  cusolverEigMode_t jobz, cublasFillMode_t uplo, int64_t n,
                                  cudaDataType dataTypeA, void* A, int64_t lda,
                                  cudaDataType dataTypeW, void* W, cudaDataType computeType,
                                  void* bufferOnDevice, std::size_t workspaceInBytesOnDevice,
                                  void* bufferOnHost, std::size_t workspaceInBytesOnHost,
                                  int* info) {
  require(dataTypeA == CUDA_R_64F && dataTypeW == CUDA_R_64F && computeType == CUDA_R_64F,
          "only double-precision eigendecompositions are emulated");
  auto* matrix = static_cast<double*>(A);
  require_operand(matrix, CUBLAS_OP_N, n, n, lda);
  require_device(W, n * sizeof(double));
  return with_workspace(handle, n, bufferOnDevice, workspaceInBytesOnDevice, bufferOnHost,
                        workspaceInBytesOnHost, info, [=] {
                          const int status = scipy_LAPACKE_dsyevd(
                              LAPACK_COL_MAJOR, jobz == CUSOLVER_EIG_MODE_VECTOR ? 'V' : 'N',
                              uplo == CUBLAS_FILL_MODE_UPPER ? 'U' : 'L', n, matrix, lda,
                              static_cast<double*>(W));
                          // Nothing may rely on LAPACK's choice of signs.
                          for (int64_t k = 0; k < n; k += 2)
                            scipy_cblas_dscal(n, -1, matrix + k * lda, 1);
                          return status;
                        });
}

cusolverStatus_t cusolverDnXpotrf_bufferSize(cusolverDnHandle_t /*handle*/,
                                             cusolverDnParams_t /*params*/,
                                             cublasFillMode_t /*uplo*/, int64_t n,
                                             cudaDataType /*dataTypeA*/, const void* /*A*/,
                                             int64_t /*lda*/, cudaDataType /*computeType*/,
                                             std::size_t* workspaceInBytesOnDevice,
                                             std::size_t* workspaceInBytesOnHost) {
  *workspaceInBytesOnDevice = device_workspace_bytes(n);
  *workspaceInBytesOnHost = host_workspace_bytes(n);
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/,
                                  cublasFillMode_t uplo, int64_t n, cudaDataType dataTypeA, void* A,
                                  int64_t lda, cudaDataType computeType, void* bufferOnDevice,
                                  std::size_t workspaceInBytesOnDevice, void* bufferOnHost,
                                  std::size_t workspaceInBytesOnHost, int* info) {
  require(dataTypeA == computeType, "the matrix's type must be the compute type");
  const auto run = [&](auto* matrix, auto potrf) {
    require_operand(matrix, CUBLAS_OP_N, n, n, lda);
    return with_workspace(handle, n, bufferOnDevice, workspaceInBytesOnDevice, bufferOnHost,
                          workspaceInBytesOnHost, info, [=] {
                            return potrf(LAPACK_COL_MAJOR,
                                         uplo == CUBLAS_FILL_MODE_UPPER ? 'U' : 'L', n, matrix,
                                         lda);
                          });
  };
  return computeType == CUDA_R_64F ? run(static_cast<double*>(A), scipy_LAPACKE_dpotrf_work)
                                   : run(static_cast<float*>(A), scipy_LAPACKE_spotrf_work);
}

}  // extern "C"

}  // namespace wac::emulation
