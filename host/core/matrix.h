// Host matrices. They are row-major, like device views and NumPy's arrays.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "host/core/host_memory.h"

namespace wac {

template <class Real>
using MatrixOf = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrix = MatrixOf<double>;
using Scores = MatrixOf<float>;  // a row per image
using Vector = Eigen::VectorXd;
using Labels = std::vector<std::int32_t>;  // a class number per image

// Uninitialized. Huge pages make the first touch of a large matrix several times cheaper.
template <class Real>
MatrixOf<Real> large_matrix(Index rows, Index cols) {
  MatrixOf<Real> matrix(rows, cols);
  prefer_huge_pages(matrix.data(), matrix.size() * Index{sizeof(Real)});
  return matrix;
}

template <class Real>
View<Real> view_of(MatrixOf<Real>& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.cols()};
}

template <class Real>
View<const Real> view_of(const MatrixOf<Real>& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.cols()};
}

// Of a matrix or a vector of any kind.
template <class Values>
std::size_t hash_of_values(const Values& values) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(*values.data())});
}

template <class T>
auto as_eigen(View<T> host) {
  using Plain = MatrixOf<std::remove_const_t<T>>;
  using Mapped = Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain, Plain>, 0,
                            Eigen::OuterStride<>>;
  return Mapped(host.data, host.rows, host.cols, Eigen::OuterStride<>(host.stride));
}

}  // namespace wac
