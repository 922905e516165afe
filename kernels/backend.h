// The one interface between the solvers and a device.
#pragma once

#include <string>
#include <vector>

#include "kernels/catalog.h"

namespace wac {

enum class Transpose : bool { kNo, kYes };

// kRounded lets a device cut single-precision factors to TF32's 11 significant bits, which its
// tensor cores need. Sums keep their precision.
enum class ProductPrecision : bool { kFull, kRounded };

// out = scale * op(a) * op(b) + keep * out. With keep = 0, `out` need not be initialized.
template <class Real>
struct Product {
  View<const Real> a;
  Transpose transpose_a;
  View<const Real> b;
  Transpose transpose_b;
  View<Real> out;
  Real scale = 1;
  Real keep = 0;
  ProductPrecision precision = ProductPrecision::kFull;
};

// Products over a few (class, image) pairs, for devices where that beats a dense product.
template <class Real>
class SparseProducts {
 public:
  // The share of all pairs below which these are the faster.
  virtual double break_even_density(Index classes) const = 0;
  // values[pair] = classes.row(pair's class) . images.row(pair's image)
  virtual void score_pairs(const PairPattern& pattern, In<Real> classes, In<Real> images,
                           Real* values) = 0;
  // classes.row(pair's class) += values[pair] * images.row(pair's image)
  virtual void accumulate_pairs(const PairPattern& pattern, const Real* values, In<Real> images,
                                View<Real> classes) = 0;

 protected:
  ~SparseProducts() = default;
};

// The operations that exist once per precision.
template <class Real>
class Algebra {
 public:
  virtual void multiply(const Product<Real>& product) = 0;
  // Whether ProductPrecision::kRounded makes a difference.
  virtual bool can_round() const { return false; }
  // out = a * b, where most of a is likely to be zero.
  virtual void multiply_sparse(In<Real> a, In<Real> b, View<Real> out) {
    multiply({a, Transpose::kNo, b, Transpose::kNo, out});
  }
  // out = a * a' (kNo) or a' * a (kYes), plus keep * out for a symmetric out. Fills both triangles.
  virtual void multiply_by_self(In<Real> a, Transpose transpose, View<Real> out, Real keep) = 0;
  // Replaces a symmetric matrix's lower triangle by L, where the matrix is L L', and may spoil the
  // rest. It waits, and returns whether the matrix was positive definite.
  virtual bool factorize(View<Real> matrix) = 0;
  // Replaces each row x by L^-1 x, or with kYes by L^-T x. L is the lower triangle of `lower`.
  virtual void solve_rows(In<Real> lower, Transpose transpose, View<Real> rows) = 0;
  // For each row of `values`, the columns of its places.cols smallest entries, the largest of
  // them last. Ties go to the lower column.
  virtual void find_smallest(In<Real> values, View<Index> places) = 0;
  // Null where dense products are always the faster.
  virtual SparseProducts<Real>* sparse_products() = 0;

 protected:
  ~Algebra() = default;
};

struct DeviceDescription {
  std::string id;  // as --device takes it: "cpu", "cuda:0"
  std::string name;
  Index free_bytes = 0;
  std::uint32_t card = 0;  // tells GPUs apart, whatever each process numbers them
  std::string problem;     // why it cannot be opened, if that is known
};

// Calls queue work in order and may return before it is done. Pointers and views are on the
// device unless named `host`, and empty ones are allowed. Failures are exceptions.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual DeviceDescription describe() = 0;
  // If so, kernels and products may be given host memory, and their results need no wait.
  virtual bool shares_host_memory() const { return false; }

  // Uninitialized and aligned to 64 bytes or more. The label names the buffer if memory runs out.
  virtual void* allocate(Index bytes, const char* label) = 0;
  // Work already queued may still use the memory.
  virtual void release(void* memory) noexcept = 0;
  // The caller may reuse `host` at once, and the copy overlaps earlier work.
  virtual void upload(In<std::byte> host, View<std::byte> device) = 0;
  // Waits for all queued work.
  virtual void download(In<std::byte> device, View<std::byte> host) = 0;
  virtual void wait() = 0;

  virtual void for_each(Index rows, Index cols, const ElementBody& body) = 0;
  // totals[r] = the sum of body(r, c) over c, in an order that depends on the shape alone.
  virtual void sum_rows(Index rows, Index cols, const SumBody& body, Sums* totals) = 0;
  virtual void for_each_team(Index problems, const TeamBody& body) = 0;

  // Replaces each value by `start` plus the sum of those before it.
  virtual void exclusive_scan(Index* values, Index count, Index start) = 0;
  // Replaces a symmetric matrix by its eigenvectors, one per row, by ascending eigenvalue.
  virtual void eigendecompose(View<double> matrix, double* eigenvalues) = 0;

  template <class Real>
  Algebra<Real>& algebra() {
    if constexpr (std::is_same_v<Real, float>) {
      return single_precision();
    } else {
      return double_precision();
    }
  }

 private:
  virtual Algebra<float>& single_precision() = 0;
  virtual Algebra<double>& double_precision() = 0;
};

// What libwac_cuda.so exports, through `extern "C" const CudaModule* wac_cuda_module()`.
struct CudaModule {
  // Differs between builds whose kernels or interface differ.
  const char* interface_version;
  // Both throw, with the runtime's reason, when there is no usable driver or device.
  std::vector<DeviceDescription> (*list_devices)();
  Backend* (*open)(int ordinal);  // the caller owns the result
};

}  // namespace wac
