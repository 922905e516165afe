#include "host/solvers/conformance/probe.h"

#include <cmath>

#include "host/core/error.h"

namespace wac::conformance {
namespace {

constexpr Index kPaddingCols = 3;
constexpr int kPaddingValue = 113;

}  // namespace

Formula noise(int seed) {
  return [seed](Index r, Index c) {
    const std::uint32_t bits = scramble(scramble(scramble(seed + 77) + r) + c);
    return (bits >> 16U) / 32768.0 - 1;
  };
}

Formula constant(double value) {
  return [value](Index /*row*/, Index /*col*/) { return value; };
}

Formula unset() { return constant(std::numeric_limits<double>::quiet_NaN()); }

void expect(bool holds, std::string_view claim) {
  if (!holds) throw Failure("expected that {}", claim);
}

void expect_close(double actual, double expected, double tolerance, std::string_view what,
                  Index row, Index col) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return;
  const double error = std::abs(actual - expected) / std::max(1.0, std::abs(expected));
  if (error <= tolerance) return;
  throw Failure("{} at ({}, {}) is {}, not {}", what, row, col, actual, expected);
}

void expect_sums(Backend& backend, Shape shape, const SumBody& body,
                 const std::function<Sums(Index row, Index col)>& term, double tolerance) {
  const Probe<double> totals(backend, {1, 3 * shape.rows}, unset());
  backend.sum_rows(shape.rows, shape.cols, body, reinterpret_cast<Sums*>(totals.data));
  std::vector<double> expected(totals.cols);
  for (Index r = 0; r < shape.rows; ++r) {
    for (Index c = 0; c < shape.cols; ++c) {
      const auto [first, second, third] = term(r, c);
      expected[3 * r] += first;
      expected[3 * r + 1] += second;
      expected[3 * r + 2] += third;
    }
  }
  totals.expect(
      "the list of sums", [&](Index /*row*/, Index i) { return expected[i]; },
      tolerance * std::sqrt(shape.cols + 1));
}

void add_in_both_precisions(Cases& cases, const std::string& name, void (*single)(Backend&),
                            void (*twice)(Backend&)) {
  cases.push_back({name + "_single", single});
  cases.push_back({name + "_double", twice});
}

template <class T>
Probe<T>::Probe(Backend& backend, Shape shape, const Formula& initial)
    : backend_(backend),
      padded_(backend, shape.rows, shape.cols + kPaddingCols, "a test matrix", Rows::kPacked) {
  View<T>::operator=(padded_.col_range(0, shape.cols));
  std::vector<T> storage(padded_.size(), kPaddingValue);
  const View<T> host{storage.data(), padded_.rows, padded_.cols, padded_.cols};
  for (Index r = 0; r < shape.rows; ++r) {
    for (Index c = 0; c < shape.cols; ++c) host(r, c) = static_cast<T>(initial(r, c));
  }
  upload(backend, host, padded_.view());
}

template <class T>
Formula Probe<T>::read() const {
  const Index width = padded_.cols;
  std::vector<T> host = to_vector(backend_, row_view(padded_.data, padded_.size()));
  for (Index r = 0; r < this->rows; ++r) {
    for (Index c = this->cols; c < width; ++c) {
      expect_close(host[r * width + c], kPaddingValue, 0, "the padding", r, c);
    }
  }
  return [host = std::move(host), width](Index r, Index c) {
    return static_cast<double>(host[r * width + c]);
  };
}

template <class T>
void Probe<T>::expect(std::string_view what, const Formula& expected, double tolerance) const {
  const Formula actual = read();
  for (Index r = 0; r < this->rows; ++r) {
    for (Index c = 0; c < this->cols; ++c) {
      expect_close(actual(r, c), expected(r, c), tolerance, what, r, c);
    }
  }
}

template class Probe<float>;
template class Probe<double>;
template class Probe<std::uint8_t>;
template class Probe<std::int32_t>;
template class Probe<Index>;

}  // namespace wac::conformance
