#include "host/device/cpu/cholesky.h"

#include <cblas.h>
#include <lapacke.h>

#include "host/core/parallel.h"
#include "host/core/vectorize.h"
#include "host/device/cpu/dense_products.h"

namespace wac::cpu {
namespace {

constexpr Index kLargestCorner = 48;
constexpr Index kRowsPerUpdate = 128;
constexpr Index kLeastWorkPerTask = 1 << 21;  // in multiplications

// A triangle is two smaller ones and the rectangle below the first.
template <class T>
struct Halves {
  explicit Halves(View<T> whole)
      : first(whole.row_range(0, round_up(whole.rows / 2, 16))),
        below(whole.row_range(first.rows, whole.rows - first.rows)),
        second(below.col_range(first.rows, below.rows)) {
    first.cols = below.cols = first.rows;
  }
  View<T> first, below, second;
};

// OpenBLAS multiplies by a small triangle's inverse several times faster than it solves with one.
template <class Real>
WAC_VECTORIZED void solve_in_corner(In<Real> lower, bool is_forward, View<Real> rows) {
  Real inverse[kLargestCorner][kLargestCorner];
  for (Index r = 0; r < lower.rows; ++r) {
    std::fill_n(inverse[r], kLargestCorner, 0);
    inverse[r][r] = 1;
    for (Index k = 0; k < r; ++k) {
      for (Index c = 0; c < kLargestCorner; ++c) inverse[r][c] -= lower(r, k) * inverse[k][c];
    }
    const Real factor = 1 / lower(r, r);
    for (Real& value : inverse[r]) value *= factor;
  }
  routine_for<Real>(scipy_cblas_strmm, scipy_cblas_dtrmm)(
      CblasRowMajor, CblasRight, CblasLower, is_forward ? CblasTrans : CblasNoTrans, CblasNonUnit,
      rows.rows, rows.cols, 1, inverse[0], kLargestCorner, rows.data, leading(rows));
}

template <class Real>
void solve_by_halves(In<Real> lower, Transpose transpose, View<Real> rows) {
  const bool is_forward = transpose == Transpose::kNo;
  if (lower.rows <= kLargestCorner) return solve_in_corner(lower, is_forward, rows);
  const auto [first, below, second] = Halves(lower);
  const View<Real> left = rows.col_range(0, first.rows);
  const View<Real> right = rows.col_range(first.rows, second.rows);
  if (is_forward) {
    solve_by_halves(first, transpose, left);
    multiply<Real>({left, Transpose::kNo, below, Transpose::kYes, right, -1, 1});
    solve_by_halves(second, transpose, right);
  } else {
    solve_by_halves(second, transpose, right);
    multiply<Real>({right, Transpose::kNo, below, Transpose::kNo, left, -1, 1});
    solve_by_halves(first, transpose, left);
  }
}

}  // namespace

template <class Real>
void solve_rows(In<Real> lower, Transpose transpose, View<Real> rows) {
  if (rows.size() == 0) return;
  const Index grain = std::max(std::min(divide_up(rows.rows, thread_count()), 8 * kRowsPerUpdate),
                               2 * kLeastWorkPerTask / lower.size());
  parallel_ranges(rows.rows, grain, [&](Index first, Index count) {
    solve_by_halves(lower, transpose, rows.row_range(first, count));
  });
}

template <class Real>
bool factorize(View<Real> matrix) {
  // LAPACK's columns are our rows.
  if (matrix.rows <= kLargestCorner) {
    return routine_for<Real>(scipy_LAPACKE_spotrf_work, scipy_LAPACKE_dpotrf_work)(
               LAPACK_COL_MAJOR, 'U', matrix.rows, matrix.data, leading(matrix)) == 0;
  }
  const Halves halves(matrix);
  if (!factorize(halves.first)) return false;
  solve_rows(halves.first, Transpose::kNo, halves.below);
  // The longest rows first, so that the threads end together.
  const Index size = halves.second.rows;
  parallel_ranges(
      size, std::max(kRowsPerUpdate, kLeastWorkPerTask / halves.below.size()),
      [&](Index from_end, Index count) {
        const Index end = size - from_end;
        multiply<Real>({halves.below.row_range(end - count, count), Transpose::kNo,
                        halves.below.row_range(0, end), Transpose::kYes,
                        halves.second.row_range(end - count, count).col_range(0, end), -1, 1});
      });
  return factorize(halves.second);
}

template bool factorize(View<float>);
template bool factorize(View<double>);
template void solve_rows(In<float>, Transpose, View<float>);
template void solve_rows(In<double>, Transpose, View<double>);

}  // namespace wac::cpu
