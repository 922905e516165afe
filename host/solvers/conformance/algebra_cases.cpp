// The calls that back ends hand to libraries: products, scans, selection and factorizations.
#include <cmath>
#include <numeric>

#include "host/solvers/conformance/cases.h"

namespace wac::conformance {
namespace {

// A matrix stored so that op(matrix) has the given shape and values.
template <class Real>
Probe<Real> operand(Backend& backend, Shape shape, const Formula& values, Transpose transpose) {
  if (transpose == Transpose::kNo) return {backend, shape, values};
  return {backend, {shape.cols, shape.rows}, [&](Index r, Index c) { return values(c, r); }};
}

struct ProductSize {
  Index rows;
  Index depth;
  Index cols;
};

constexpr ProductSize kProductSizes[] = {{0, 3, 4},  {3, 0, 4},  {3, 4, 0},   {1, 1, 1},
                                         {1, 19, 7}, {7, 19, 1}, {67, 21, 35}};
constexpr Transpose kTransposes[] = {Transpose::kNo, Transpose::kYes};

// In full precision, the tolerance is far below what TF32's ten bits could meet.
template <class Real>
void expect_product(Backend& backend, ProductSize size, Transpose left, Transpose right, Real keep,
                    ProductPrecision precision) {
  const Formula x = noise(1);
  const Formula y = noise(2);
  const Formula before = noise(3);
  const auto a = operand<Real>(backend, {size.rows, size.depth}, x, left);
  const auto b = operand<Real>(backend, {size.depth, size.cols}, y, right);
  const Probe<Real> out(backend, {size.rows, size.cols}, keep == 0 ? unset() : before);
  backend.algebra<Real>().multiply({a, left, b, right, out, -1.5, keep, precision});
  const auto product = [&](Index r, Index c) {
    double sum = 0;
    for (Index k = 0; k < size.depth; ++k) sum += x(r, k) * y(k, c);
    return -1.5 * sum + keep * before(r, c);
  };
  const bool is_rounded =
      precision == ProductPrecision::kRounded && backend.algebra<Real>().can_round();
  out.expect("the product", product, is_rounded ? 0.01 : 2 * kRounding<Real>);
}

template <class Real>
void products(Backend& backend) {
  for (const ProductSize size : kProductSizes) {
    for (const Transpose left : kTransposes) {
      for (const Transpose right : kTransposes) {
        expect_product<Real>(backend, size, left, right, 0.5, ProductPrecision::kRounded);
        for (const Real keep : {0.0, 0.5})
          expect_product(backend, size, left, right, keep, ProductPrecision::kFull);
      }
    }
  }
}

template <class Real>
void expect_self_product(Backend& backend, Shape shape, Transpose transpose, Real keep) {
  const Formula x = noise(1);
  const Formula before = [](Index r, Index c) { return noise(2)(std::min(r, c), std::max(r, c)); };
  const auto a = operand<Real>(backend, shape, x, transpose);
  const Probe<Real> out(backend, {shape.rows, shape.rows}, keep == 0 ? unset() : before);
  backend.algebra<Real>().multiply_by_self(a, transpose, out, keep);
  const auto product = [&](Index r, Index c) {
    double sum = keep * before(r, c);
    for (Index k = 0; k < shape.cols; ++k) sum += x(r, k) * x(c, k);
    return sum;
  };
  out.expect("the product", product, 2 * kRounding<Real>);
  const Formula actual = out.read();
  out.expect("the other triangle", [&](Index r, Index c) { return actual(c, r); });
}

template <class Real>
void self_products(Backend& backend) {
  for (const ProductSize size : kProductSizes) {
    for (const Transpose transpose : kTransposes) {
      for (const Real keep : {0.0, 0.5}) {
        expect_self_product(backend, {size.rows, size.depth}, transpose, keep);
      }
    }
  }
}

// Nothing waits between the scans, and each needs more working memory than the last.
void scans(Backend& backend) {
  constexpr Index kStart = Index{1} << 33;
  std::vector<Probe<Index>> lists;
  for (const Index count : {0, 1, 1000, 100'003}) {
    lists.emplace_back(backend, Shape{1, count}, [](Index /*row*/, Index i) { return 2 * i + 1; });
  }
  for (const auto& list : lists) backend.exclusive_scan(list.data, list.cols, kStart);
  for (const auto& list : lists) {
    list.expect("the scan", [](Index /*row*/, Index i) { return kStart + i * i; });
  }
}

template <class Real>
void expect_smallest(Backend& backend, Shape shape, Index count) {
  const Formula x = noise(1);
  const auto value = [&](Index r, Index c) { return std::round(9 * x(r, c)); };  // with many ties
  const Probe<Real> values(backend, shape, value);
  const Probe<Index> places(backend, {shape.rows, count}, constant(-1));
  backend.algebra<Real>().find_smallest(values, places);
  const Formula place = places.read();
  for (Index r = 0; r < shape.rows && count > 0; ++r) {
    std::vector<Index> expected(shape.cols);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::partial_sort(expected, expected.begin() + count, {},
                              [&](Index c) { return std::pair(value(r, c), c); });
    expect_close(place(r, count - 1), expected[count - 1], 0, "the last place", r);
    std::vector<Index> actual(count);
    for (Index k = 0; k < count; ++k) actual[k] = place(r, k);
    expect(std::is_permutation(actual.begin(), actual.end(), expected.begin()),
           "the places are those of the smallest values");
  }
}

template <class Real>
void smallest(Backend& backend) {
  for (const Shape shape : kShapes) {
    for (const Index count : {0, 1, 13}) {
      if (count <= shape.cols) expect_smallest<Real>(backend, shape, count);
    }
  }
}

// More entries than a GPU sorts at once.
void smallest_of_many(Backend& backend) { expect_smallest<float>(backend, {67, 8009}, 5); }

void eigenvectors(Backend& backend) {
  const Formula entry = [](Index r, Index c) { return noise(1)(std::min(r, c), std::max(r, c)); };
  for (const Index size : {0, 1, 2, 37}) {
    const Probe<double> matrix(backend, {size, size}, entry);
    const Probe<double> values(backend, {1, size}, unset());
    backend.eigendecompose(matrix, values.data);
    const Formula vector = matrix.read();
    const Formula value = values.read();
    for (Index r = 0; r < size; ++r) {
      expect(r == 0 || value(0, r - 1) <= value(0, r), "eigenvalues ascend");
      for (Index c = 0; c < size; ++c) {
        double overlap = 0;
        double rebuilt = 0;
        for (Index k = 0; k < size; ++k) {
          overlap += vector(r, k) * vector(c, k);
          rebuilt += value(0, k) * vector(k, r) * vector(k, c);
        }
        expect_close(overlap, r == c ? 1 : 0, 1e-12, "the eigenvectors' overlap", r, c);
        expect_close(rebuilt, entry(r, c), 1e-12, "the rebuilt matrix", r, c);
      }
    }
  }
}

// The matrix is made from its factor, and each right side from its solution.
template <class Real>
void cholesky(Backend& backend) {
  Algebra<Real>& algebra = backend.algebra<Real>();
  const Formula x = noise(2);
  for (const Index size : {0, 1, 7, 149}) {
    const Formula factor = [&](Index r, Index c) {
      return r == c ? 2 : r > c ? noise(1)(r, c) / std::sqrt(size) : 0;
    };
    const auto times_factor = [&](const Formula& rows, Transpose transpose) -> Formula {
      return [=](Index r, Index c) {
        double sum = 0;
        for (Index k = 0; k < size; ++k)
          sum += rows(r, k) * (transpose == Transpose::kNo ? factor(c, k) : factor(k, c));
        return sum;
      };
    };
    const Probe<Real> matrix(backend, {size, size}, times_factor(factor, Transpose::kNo));
    expect(algebra.factorize(matrix), "a positive definite matrix has a factor");
    for (const Transpose transpose : kTransposes) {
      const Probe<Real> rows(backend, {size / 2 + 1, size}, times_factor(x, transpose));
      algebra.solve_rows(matrix, transpose, rows);
      rows.expect("a solution", x, kRounding<Real>);
    }
    const Probe<Real> indefinite(backend, {size, size}, [&](Index r, Index c) {
      return r != c ? 0 : r == size - 1 ? -1 : 1;
    });
    expect(size == 0 || !algebra.factorize(indefinite), "an indefinite matrix has no factor");
  }
}

}  // namespace

void add_algebra_cases(Cases& cases) {
  add_in_both_precisions(cases, "products", products<float>, products<double>);
  add_in_both_precisions(cases, "self_products", self_products<float>, self_products<double>);
  cases.push_back({"scans", scans});
  add_in_both_precisions(cases, "smallest", smallest<float>, smallest<double>);
  cases.push_back({"smallest_of_many", smallest_of_many});
  cases.push_back({"eigenvectors", eigenvectors});
  add_in_both_precisions(cases, "cholesky", cholesky<float>, cholesky<double>);
}

}  // namespace wac::conformance
