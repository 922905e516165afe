// Short forms of the back end's most used calls.
#pragma once

#include "host/device/buffer.h"

namespace wac {

// Runs a body over the shape of `out`.
template <class T>
void for_each(Backend& backend, View<T> out, const ElementBody& body) {
  backend.for_each(out.rows, out.cols, body);
}

template <class Real>
void fill(Backend& backend, View<Real> out, std::type_identity_t<Real> value) {
  for_each(backend, out, Fill<Real>{out, value});
}

template <class From, class To>
void copy(Backend& backend, View<From> in, View<To> out) {
  for_each(backend, out, Copy<std::remove_const_t<From>, To>{in, out});
}

// Copies that also change the precision. The processor does them in one pass, on all threads.
template <class Real>
void upload_from_double(Backend& backend, In<double> host, View<Real> device) {
  if (backend.shares_host_memory()) return copy(backend, host, device);
  upload(backend, view_of<Real>(as_eigen(host).template cast<Real>()), device);
}

template <class T>
void download_as_double(Backend& backend, View<T> device, View<double> host) {
  if (backend.shares_host_memory()) return copy(backend, device, host);
  as_eigen(host) = to_host(backend, device).template cast<double>();
}

template <class T>
Matrix to_host_in_double(Backend& backend, View<T> device) {
  Matrix host = large_matrix<double>(device.rows, device.cols);
  download_as_double(backend, device, view_of(host));
  return host;
}

template <class Real>
void scale(Backend& backend, View<Real> values, std::type_identity_t<Real> factor) {
  for_each(backend, values, Blend<Real>{factor, values, 0, values, values});
}

// out = a * b + keep * out
template <class Real>
void multiply(Backend& backend, In<Real> a, In<Real> b, View<Real> out,
              std::type_identity_t<Real> keep = 0) {
  backend.algebra<Real>().multiply({a, Transpose::kNo, b, Transpose::kNo, out, 1, keep});
}

// out = a * b': the inner products of a's rows with b's
template <class Real>
void multiply_rows(Backend& backend, In<Real> a, In<Real> b, View<Real> out) {
  backend.algebra<Real>().multiply({a, Transpose::kNo, b, Transpose::kYes, out});
}

// out = a' * b + keep * out
template <class Real>
void multiply_cols(Backend& backend, In<Real> a, In<Real> b, View<Real> out,
                   std::type_identity_t<Real> keep = 0) {
  backend.algebra<Real>().multiply({a, Transpose::kYes, b, Transpose::kNo, out, 1, keep});
}

// Each row's squared length, by way of a Sums per row.
template <class Real>
void measure(Backend& backend, In<Real> rows, Sums* work, Real* squared_lengths) {
  backend.sum_rows(rows.rows, rows.cols, RowProducts<Real>{rows, rows}, work);
  backend.for_each(1, rows.rows, SquaredLengths<Real>{work, squared_lengths});
}

// A packed matrix as one row.
template <class T>
View<T> flatten(View<T> packed) {
  return row_view(packed.data, packed.size());
}

// One row, seen `rows` times.
template <class T>
View<T> repeat(View<T> row, Index rows) {
  return {row.data, rows, row.cols, 0};
}

}  // namespace wac
