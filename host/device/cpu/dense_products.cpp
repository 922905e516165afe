#include "host/device/cpu/dense_products.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>

#include "host/core/parallel.h"
#include "host/device/cpu/thin_products.h"

namespace wac::cpu {
namespace {

constexpr double kMultiplicationsPerThread = 1 << 20;

CBLAS_TRANSPOSE as_cblas(Transpose transpose) {
  return transpose == Transpose::kYes ? CblasTrans : CblasNoTrans;
}

Transpose opposite(Transpose transpose) {
  return transpose == Transpose::kYes ? Transpose::kNo : Transpose::kYes;
}

// Rows of op(a).
template <class T>
View<T> operand_rows(View<T> a, Transpose transpose, Index first, Index count) {
  return transpose == Transpose::kYes ? a.col_range(first, count) : a.row_range(first, count);
}

template <class T>
Index depth(View<T> a, Transpose transpose) {
  return transpose == Transpose::kYes ? a.rows : a.cols;
}

Index worthwhile_threads(double multiplications) {
  return std::clamp<double>(multiplications / kMultiplicationsPerThread, 1, thread_count());
}

template <class Real>
void multiply_serially(const Product<Real>& p) {
  const Index inner = depth(p.a, p.transpose_a);
  // A product with one row or column is bound by memory, and packing would double the traffic.
  if (p.out.rows == 1 && p.transpose_a == Transpose::kNo && inner > 0) {
    routine_for<Real>(scipy_cblas_sgemv, scipy_cblas_dgemv)(
        CblasRowMajor, as_cblas(opposite(p.transpose_b)), p.b.rows, p.b.cols, p.scale, p.b.data,
        leading(p.b), p.a.data, 1, p.keep, p.out.data, 1);
    return;
  }
  if constexpr (std::is_same_v<Real, float>) {
    if (multiply_if_thin(p)) return;
  }
  routine_for<Real>(scipy_cblas_sgemm, scipy_cblas_dgemm)(
      CblasRowMajor, as_cblas(p.transpose_a), as_cblas(p.transpose_b), p.out.rows, p.out.cols,
      inner, p.scale, p.a.data, leading(p.a), p.b.data, leading(p.b), p.keep, p.out.data,
      leading(p.out));
}

template <class Real>
void mirror_lower_triangle(View<Real> matrix) {
  constexpr Index kSide = 32;
  parallel_ranges(matrix.rows, kSide, [&](Index first_row, Index rows) {
    for (Index first_col = first_row; first_col < matrix.cols; first_col += kSide) {
      const Index end_col = std::min(first_col + kSide, matrix.cols);
      for (Index r = first_row; r < first_row + rows; ++r) {
        for (Index c = std::max(first_col, r + 1); c < end_col; ++c) matrix(r, c) = matrix(c, r);
      }
    }
  });
}

}  // namespace

template <class Real>
void multiply(const Product<Real>& product) {
  const View<Real> out = product.out;
  if (out.size() == 0) return;
  const Index threads =
      worthwhile_threads(static_cast<double>(out.size()) * depth(product.a, product.transpose_a));
  const bool by_rows = out.rows > out.cols;
  const Index length = by_rows ? out.rows : out.cols;
  parallel_ranges(length, round_up(divide_up(length, threads), 16), [&](Index first, Index count) {
    Product<Real> part = product;
    if (by_rows) {
      part.a = operand_rows(product.a, product.transpose_a, first, count);
      part.out = out.row_range(first, count);
    } else {
      part.b = operand_rows(product.b, opposite(product.transpose_b), first, count);
      part.out = out.col_range(first, count);
    }
    multiply_serially(part);
  });
}

template <class Real>
void multiply_by_self(In<Real> a, Transpose transpose, View<Real> out, Real keep) {
  const Index size = out.rows;
  const Index inner = depth(a, transpose);
  const Index threads = worthwhile_threads(0.5 * out.size() * inner);
  // Bands of the lower triangle with equal areas.
  const auto edge = [&](Index band) {
    return static_cast<Index>(std::round(size * std::sqrt(static_cast<double>(band) / threads)));
  };
  parallel_for(threads, [&](Index band) {
    const Index first = edge(band);
    const Index count = edge(band + 1) - first;
    if (count == 0) return;
    const View<const Real> own = operand_rows(a, transpose, first, count);
    const View<Real> rows = out.row_range(first, count);
    if (first > 0) {
      multiply_serially<Real>({own, transpose, operand_rows(a, transpose, 0, first),
                               opposite(transpose), rows.col_range(0, first), 1, keep});
    }
    routine_for<Real>(scipy_cblas_ssyrk, scipy_cblas_dsyrk)(
        CblasRowMajor, CblasLower, as_cblas(transpose), count, inner, 1, own.data, leading(a), keep,
        &rows(0, first), leading(out));
  });
  mirror_lower_triangle(out);
}

template void multiply(const Product<float>&);
template void multiply(const Product<double>&);
template void multiply_by_self(In<float>, Transpose, View<float>, float);
template void multiply_by_self(In<double>, Transpose, View<double>, double);

}  // namespace wac::cpu
