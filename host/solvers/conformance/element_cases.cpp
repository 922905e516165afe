// The bodies that run under for_each.
#include <cmath>

#include "host/device/operations.h"
#include "host/solvers/conformance/cases.h"

namespace wac::conformance {
namespace {

// An update in place shows an element that is visited twice as well as one that is missed.
void elements_are_visited_once(Backend& backend) {
  for (const Shape shape : {Shape{4099, 129}, Shape{70'001, 3}, Shape{1, 100'003}}) {
    const Probe<float> counts(backend, shape, constant(1));
    for_each(backend, counts, Blend<float>{1, counts, 1, counts, counts});
    counts.expect("the doubled value", constant(2));
  }
}

template <class Real>
void matrix_bodies(Backend& backend) {
  using Other = std::conditional_t<std::is_same_v<Real, float>, double, float>;
  const Formula x = noise(1);
  const Formula y = noise(2);
  for (const Shape shape : kShapes) {
    const Probe<Real> a(backend, shape, x);
    const Probe<Real> b(backend, shape, y);
    const Probe<Real> out(backend, shape, unset());
    const auto check = [&](const char* name, const ElementBody& body, const Formula& expected) {
      for_each(backend, out, body);
      out.expect(name, expected, kRounding<Real>);
    };
    check("Fill", Fill<Real>{out, 2.5}, constant(2.5));
    check("Copy", Copy<Real>{a, out}, x);
    check("a converting Copy", Copy<Other, Real>{Probe<Other>(backend, shape, y), out}, y);
    check("Blend", Blend<Real>{2, a, -3, repeat(b, shape.rows), out},
          [&](Index r, Index c) { return 2 * x(r, c) - 3 * y(0, c); });
    check("AddRidge", AddRidge<Real>{Probe<double>(backend, shape, x), 2, 3, out},
          [&](Index r, Index c) { return 2 * x(r, c) + (r == c ? 3 : 0); });
    check("Hadamard", Hadamard<Real>{a, b, out},
          [&](Index r, Index c) { return x(r, c) * y(r, c); });

    const Probe<Real> factors(backend, {1, shape.rows}, y);
    check("ScaleRows", ScaleRows<Real>{factors.data, a, out},
          [&](Index r, Index c) { return y(0, r) * x(r, c); });
    check("RegularizerGradient", RegularizerGradient<Real>{{factors.data, b, a}, out},
          [&](Index r, Index c) { return y(0, r) * x(r, c) - y(r, c); });

    const auto col = [&](Index /*row*/, Index i) { return (5 * i + 2) % shape.cols; };
    const Probe<Index> cols(backend, {1, shape.cols}, col);
    check("GatherColumns", GatherColumns<Real>{a, cols.data, out},
          [&](Index r, Index c) { return x(r, col(0, c)); });

    const Probe<double> total(backend, shape, constant(1e9));
    for_each(backend, total, AddInDouble<Real>{a, total});
    total.expect("AddInDouble", [&](Index r, Index c) { return 1e9 + x(r, c); });
  }
}

template <class Real>
void signed_rows(Backend& backend) {
  for (const Shape shape : kShapes) {
    const Probe<Real> rows(backend, shape, noise(1));
    const Probe<Real> out(backend, shape, noise(2));
    for_each(backend, out, AddSignedRows<Real>{rows, 4, out});
    const auto sum = [](Index r, Index c) {
      return noise(2)(r, c) + (scramble(r + 5) % 2 == 0 ? 1 : -1) * noise(1)(r, c);
    };
    out.expect("a signed sum", sum, kRounding<Real>);
  }
}

template <class Real>
void random_signs(Backend& backend) {
  const Probe<Real> signs(backend, {7, 301}, unset());
  const Probe<Real> tail(backend, {3, 301}, unset());
  for_each(backend, signs, RandomSigns<Real>{signs, 0});
  for_each(backend, tail, RandomSigns<Real>{tail, 4});
  const Formula sign = signs.read();
  tail.expect("a later part", [&](Index r, Index c) { return sign(4 + r, c); });
  for (Index a = 0; a < signs.rows; ++a) {
    for (Index b = 0; b <= a; ++b) {
      double correlation = 0;
      for (Index c = 0; c < signs.cols; ++c) correlation += sign(a, c) * sign(b, c) / signs.cols;
      expect_close(correlation, a == b ? 1 : 0, a == b ? 1e-12 : 0.25, "the correlation", a, b);
    }
  }
}

template <class Real>
void lengths(Backend& backend) {
  const auto sums = to_device(backend, std::vector<Sums>{{4, 7}, {0, 7}, {0.25, 7}}, "test sums");
  const Probe<Real> out(backend, {1, 3}, unset());
  for_each(backend, out, SquaredLengths<Real>{sums.data, out.data});
  out.expect("SquaredLengths", [](Index /*row*/, Index i) { return std::array{4., 0., .25}[i]; });
  for_each(backend, out, InverseLengths<Real>{sums.data, out.data});
  const auto inverse = [](Index /*row*/, Index i) { return std::array{.5, 0., 2.}[i]; };
  out.expect("InverseLengths", inverse);

  const Probe<Real> scores(backend, {3, 2}, constant(8));
  for_each(backend, scores, ScoreUnitRows<Real>{scores, out.data, out.data});
  scores.expect("ScoreUnitRows",
                [&](Index r, Index c) { return 8 * inverse(0, r) + inverse(0, c); });
}

// Points on a line, some of them equal.
template <class Real, bool kSquared>
void distance_kernel(Backend& backend) {
  const auto x = [](Index i) { return i % 9 / 4.0; };
  const auto y = [](Index i) { return i % 13 / 8.0; };
  for (const Shape shape : kShapes) {
    const Probe<Real> out(backend, shape, [&](Index r, Index c) { return x(r) * y(c); });
    const Probe<Real> rows(backend, {1, shape.rows}, [&](Index, Index i) { return x(i) * x(i); });
    const Probe<Real> cols(backend, {1, shape.cols}, [&](Index, Index i) { return y(i) * y(i); });
    for_each(backend, out, DistanceKernel<Real, kSquared>{out, rows.data, cols.data, 0.75});
    const auto kernel = [&](Index r, Index c) {
      return std::exp(-0.75 * std::pow(std::abs(x(r) - y(c)), kSquared ? 2 : 1));
    };
    out.expect("the kernel", kernel, kRounding<Real>);
  }
}

template <class Real>
void capped_simplex(Backend& backend) {
  const Probe<Index> places(backend, {5, 3}, [](Index r, Index k) { return r + 2 * k; });
  const Probe<Real> out(backend, {5, 11}, constant(0));
  for_each(backend, places, FillCappedSimplex<Real>{places, 0.375, out});
  out.expect("the point", [](Index r, Index c) {
    if (c == r || c == r + 2) return 0.375;
    return c == r + 4 ? 0.25 : 0;
  });
}

template <class Real>
void svm_terms(Backend& backend) {
  const Shape shape{3, 41};
  const Probe<std::int32_t> labels(backend, {1, shape.cols}, [](Index, Index i) { return i % 7; });
  const Probe<Real> linear(backend, shape, unset());
  const Probe<Real> lower(backend, shape, unset());
  const Probe<Real> upper(backend, shape, unset());
  for_each(backend, linear, PoseSvms<Real>{labels.data, 2, 1.5, linear, lower, upper});
  const auto y = [](Index r, Index i) { return i % 7 == r + 2 ? 1 : -1; };
  linear.expect("the linear term", [&](Index r, Index i) { return -y(r, i); });
  lower.expect("the lower bound", [&](Index r, Index i) { return std::min(0.0, 1.5 * y(r, i)); });
  upper.expect("the upper bound", [&](Index r, Index i) { return std::max(0.0, 1.5 * y(r, i)); });
}

void line_search(Backend& backend) {
  const Buffer<LineSearch> search(backend, 1, "a test line search");
  const auto regularizer = to_device(backend, std::vector<Sums>{{-8, 1}}, "test sums");
  const auto refine = [&](Sums loss) {
    const auto derivatives = to_device(backend, std::vector{loss}, "test sums");
    backend.for_each(1, 1, RefineLineSearch{search.data, regularizer.data, derivatives.data});
    return to_vector(backend, search.view()).front().length;
  };
  backend.for_each(1, 1, StartLineSearch{search.data, 1});
  expect_close(refine({1, 1}), 4, 0, "a Newton step");
  expect_close(refine({20, 1}), 2.5, 0, "a bisection in place of a step out of bounds");
  expect_close(refine({5.5, 1}), 2.5, 0, "a step from the minimum");
}

}  // namespace

void add_element_cases(Cases& cases) {
  cases.push_back({"elements_are_visited_once", elements_are_visited_once});
  add_in_both_precisions(cases, "matrix_bodies", matrix_bodies<float>, matrix_bodies<double>);
  add_in_both_precisions(cases, "random_signs", random_signs<float>, random_signs<double>);
  add_in_both_precisions(cases, "signed_rows", signed_rows<float>, signed_rows<double>);
  add_in_both_precisions(cases, "lengths", lengths<float>, lengths<double>);
  add_in_both_precisions(cases, "rbf_kernel", distance_kernel<float, true>,
                         distance_kernel<double, true>);
  add_in_both_precisions(cases, "exponential_kernel", distance_kernel<float, false>,
                         distance_kernel<double, false>);
  add_in_both_precisions(cases, "capped_simplex", capped_simplex<float>, capped_simplex<double>);
  add_in_both_precisions(cases, "svm_terms", svm_terms<float>, svm_terms<double>);
  cases.push_back({"line_search", line_search});
}

}  // namespace wac::conformance
