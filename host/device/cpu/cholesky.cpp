#include "host/device/cpu/cholesky.h"

#include <cblas.h>
#include <lapacke.h>

#include "host/core/parallel.h"
#include "host/device/cpu/dense_products.h"

namespace wac::cpu {
namespace {

// OpenBLAS's triangular kernels are far slower than its products, so they get only small corners.
constexpr Index kLargestCorner = 48;
constexpr Index kLeastRowsPerSolve = 32;
constexpr Index kRowsPerUpdate = 128;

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

template <class Real>
void solve_by_halves(In<Real> lower, Transpose transpose, View<Real> rows) {
  const bool is_forward = transpose == Transpose::kNo;
  if (lower.rows <= kLargestCorner) {
    return routine_for<Real>(scipy_cblas_strsm, scipy_cblas_dtrsm)(
        CblasRowMajor, CblasRight, CblasLower, is_forward ? CblasTrans : CblasNoTrans, CblasNonUnit,
        rows.rows, rows.cols, 1, lower.data, leading(lower), rows.data, leading(rows));
  }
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
  const Index grain = std::clamp<Index>(divide_up(rows.rows, thread_count()), kLeastRowsPerSolve,
                                        4 * kRowsPerUpdate);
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
  parallel_ranges(size, kRowsPerUpdate, [&](Index from_end, Index count) {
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
