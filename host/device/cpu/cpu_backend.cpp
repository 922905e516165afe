#include "host/device/cpu/cpu_backend.h"

#include <cblas.h>
#include <lapacke.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "host/core/error.h"
#include "host/core/host_memory.h"
#include "host/core/memory_cap.h"
#include "host/core/parallel.h"
#include "host/device/cpu/cholesky.h"
#include "host/device/cpu/dense_products.h"
#include "host/device/cpu/launch.h"
#include "host/device/cpu/sparse_products.h"

namespace wac {
namespace {

template <class Real>
class CpuAlgebra final : public Algebra<Real> {
 public:
  void multiply(const Product<Real>& product) override { cpu::multiply(product); }

  void multiply_sparse(In<Real> a, In<Real> b, View<Real> out) override {
    if (!pair_products_.multiply_if_sparse(a, b, out)) Algebra<Real>::multiply_sparse(a, b, out);
  }

  void multiply_by_self(In<Real> a, Transpose transpose, View<Real> out, Real keep) override {
    cpu::multiply_by_self(a, transpose, out, keep);
  }

  bool factorize(View<Real> matrix) override { return cpu::factorize(matrix); }
  void solve_rows(In<Real> lower, Transpose transpose, View<Real> rows) override {
    cpu::solve_rows(lower, transpose, rows);
  }

  void find_smallest(In<Real> values, View<Index> places) override {
    if (places.cols == 0) return;
    parallel_for(values.rows, [&](Index r) {
      std::vector<std::pair<Real, Index>> entries(values.cols);
      for (Index c = 0; c < values.cols; ++c) entries[c] = {values(r, c), c};
      std::nth_element(entries.begin(), entries.begin() + places.cols - 1, entries.end());
      for (Index k = 0; k < places.cols; ++k) places(r, k) = entries[k].second;
    });
  }

  SparseProducts<Real>* sparse_products() override { return &pair_products_; }

 private:
  cpu::PairProducts<Real> pair_products_;
};

void copy_rows(In<std::byte> from, View<std::byte> to) {
  if (to.size() == 0) return;
  constexpr Index kBytesPerTask = 1 << 20;
  parallel_ranges(to.rows, kBytesPerTask / to.cols, [&](Index first, Index count) {
    for (Index r = first; r < first + count; ++r) std::memcpy(to.row(r), from.row(r), to.cols);
  });
}

class CpuBackend final : public Backend {
 public:
  DeviceDescription describe() override {
    return {"cpu",
            fmt::format("{} threads, OpenBLAS {} kernels", thread_count(),
                        scipy_openblas_get_corename()),
            free_host_bytes()};
  }
  bool shares_host_memory() const override { return true; }

  // Large buffers are mapped, so that releasing one really returns it and the memory plan holds.
  void* allocate(Index bytes, const char* label) override {
    const Index total = round_up(bytes, kHeader) + kHeader;
    void* block = nullptr;
    if (!may_allocate(total)) throw std::bad_alloc();
    if (total < kMappedFrom) {
      block = std::aligned_alloc(kHeader, total);
    } else {
      block = mmap(nullptr, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (block == MAP_FAILED) block = nullptr;
      if (block != nullptr) prefer_huge_pages(block, total);
    }
    if (block == nullptr) throw Failure("out of memory: {} bytes for {}", bytes, label);
    *static_cast<Index*>(block) = total;
    return static_cast<std::byte*>(block) + kHeader;
  }

  void release(void* memory) noexcept override {
    if (memory == nullptr) return;
    void* block = static_cast<std::byte*>(memory) - kHeader;
    const Index total = *static_cast<Index*>(block);
    if (total < kMappedFrom) {
      std::free(block);
    } else {
      munmap(block, total);
    }
  }

  void upload(In<std::byte> host, View<std::byte> device) override { copy_rows(host, device); }
  void download(In<std::byte> device, View<std::byte> host) override { copy_rows(device, host); }
  void wait() override {}

  void for_each(Index rows, Index cols, const ElementBody& body) override {
    cpu::for_each(rows, cols, body);
  }
  void sum_rows(Index rows, Index cols, const SumBody& body, Sums* totals) override {
    cpu::sum_rows(rows, cols, body, totals);
  }
  void for_each_team(Index problems, const TeamBody& body) override {
    cpu::for_each_team(problems, body);
  }

  void exclusive_scan(Index* values, Index count, Index start) override {
    std::exclusive_scan(values, values + count, values, start);
  }

  void eigendecompose(View<double> matrix, double* eigenvalues) override {
    if (matrix.rows == 0) return;
    // LAPACK's columns are our rows.
    const int info = scipy_LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', matrix.rows, matrix.data,
                                          matrix.stride, eigenvalues);
    if (info != 0) throw Failure("an eigendecomposition failed (LAPACK's info is {})", info);
  }

 private:
  static constexpr Index kHeader = 64;
  static constexpr Index kMappedFrom = 1 << 20;

  Algebra<float>& single_precision() override { return single_; }
  Algebra<double>& double_precision() override { return double_; }

  CpuAlgebra<float> single_;
  CpuAlgebra<double> double_;
};

}  // namespace

std::unique_ptr<Backend> open_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace wac
