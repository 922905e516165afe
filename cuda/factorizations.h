#pragma once

#include <cusolverDn.h>

#include "cuda/pool.h"
#include "cuda/transfers.h"

namespace wac::gpu {

// Of symmetric matrices, by cuSOLVER. Each waits, to learn whether it succeeded.
class Factorizations {
 public:
  Factorizations(cudaStream_t stream, Transfers& transfers, Pool& pool);

  void eigendecompose(View<double> matrix, double* eigenvalues);
  template <class Real>
  bool cholesky(View<Real> matrix);

 private:
  // Gives `routine` the working space that `sizes` asks for, and returns its `info`.
  template <class Sizes, class Routine, class... Arguments>
  int call(const char* action, Sizes sizes, Routine routine, Arguments... arguments);

  Transfers& transfers_;
  Pool& pool_;
  Owned<cusolverDnHandle_t, cusolverDnDestroy> cusolver_;
  Owned<cusolverDnParams_t, cusolverDnDestroyParams> parameters_;
};

}  // namespace wac::gpu
