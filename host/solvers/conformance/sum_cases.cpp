// The bodies that run under sum_rows.
#include "host/device/operations.h"
#include "host/solvers/conformance/cases.h"

namespace wac::conformance {
namespace {

template <class Real>
void expect_row_products(Backend& backend, Shape shape) {
  const Formula x = noise(1);
  const Formula y = noise(2);
  const Probe<Real> a(backend, shape, x);
  const Probe<Real> b(backend, shape, y);
  // Exact, as long as every step is in double.
  expect_sums(
      backend, shape, RowProducts<Real>{a, b},
      [&](Index r, Index c) { return Sums{x(r, c) * y(r, c)}; }, 0);
}

template <class Real>
void row_products(Backend& backend) {
  for (const Shape shape : kShapes) expect_row_products<Real>(backend, shape);
}

// Long enough that a GPU sums the parts of parts.
void long_sums(Backend& backend) { expect_row_products<float>(backend, {2, 270'001}); }

void totals_repeat_exactly(Backend& backend) {
  const Formula x = noise(3);
  const Probe<double> parts(backend, {1, 3 * 40'001}, [&](Index, Index i) { return x(0, i) / 3; });
  const Total body{reinterpret_cast<const Sums*>(parts.data)};
  const auto part = [&](Index /*row*/, Index i) {
    return Sums{x(0, 3 * i) / 3, x(0, 3 * i + 1) / 3, x(0, 3 * i + 2) / 3};
  };
  expect_sums(backend, {1, parts.cols / 3}, body, part, kRounding<double>);

  const Probe<double> totals(backend, {2, 3}, unset());
  for (const Index r : {0, 1}) {
    backend.sum_rows(1, parts.cols / 3, body, reinterpret_cast<Sums*>(totals.row(r)));
  }
  const Formula total = totals.read();
  totals.expect("a repeated total", [&](Index /*row*/, Index c) { return total(0, c); });
}

template <class Real>
void descent_bodies(Backend& backend) {
  const Formula stiffness = noise(1);
  const Formula pull = noise(2);
  const Formula psi = noise(3);
  const Formula basis = noise(4);
  for (const Shape shape : {Shape{0, 5}, Shape{1, 1}, Shape{5, 531}}) {
    const Probe<Real> device_stiffness(backend, {1, shape.rows}, stiffness);
    const Probe<Real> device_pull(backend, shape, pull);
    const Probe<Real> device_psi(backend, shape, psi);
    const Probe<Real> device_basis(backend, {kBasisVectors, shape.rows * shape.cols}, basis);
    const Probe<Real> device_direction(backend, shape, unset());
    const Regularizer<Real> regularizer{device_stiffness.data, device_pull, device_psi};

    CombineDirection<Real> combine{device_basis, {}, regularizer, device_direction};
    for (int k = 0; k < kBasisVectors; ++k) combine.coefficients[k] = (k - 4.5) / 8;
    const auto direction = [&](Index r, Index c) {
      double sum = 0;
      for (int k = 0; k < kBasisVectors; ++k) sum += (k - 4.5) / 8 * basis(k, r * shape.cols + c);
      return sum;
    };
    const auto derivatives = [&](Index r, Index c) {
      const double d = direction(r, c);
      return Sums{(stiffness(0, r) * psi(r, c) - pull(r, c)) * d, stiffness(0, r) * d * d};
    };
    expect_sums(backend, shape, combine, derivatives, kRounding<Real>);
    device_direction.expect("the direction", direction, kRounding<Real>);

    const Probe<double> length(backend, {1, 1}, constant(0.75));
    const Probe<Real> device_step(backend, shape, unset());
    const auto step = [&](Index r, Index c) { return 0.75 * direction(r, c); };
    const auto moved = [&](Index r, Index c) { return psi(r, c) + step(r, c); };
    const auto value = [&](Index r, Index c) {
      return Sums{stiffness(0, r) / 2 * moved(r, c) * moved(r, c) - pull(r, c) * moved(r, c)};
    };
    expect_sums(backend, shape,
                AdvancePsi<Real>{regularizer, device_direction, length.data, device_step}, value,
                kRounding<Real>);
    device_step.expect("the step", step, kRounding<Real>);
    device_psi.expect("Psi", moved, kRounding<Real>);
  }
}

template <class Real>
void loss_bodies(Backend& backend) {
  const Formula residual = noise(1);
  const Formula change = noise(2);
  const auto multiplicity = [](Index /*row*/, Index p) { return p % 3; };
  const auto weight = [](Index p) { return p % 3 == 0 ? 4 : 0.5 * (p % 3); };
  const auto sign = [](Index p) { return p % 3 == 0 ? -1 : 1; };
  const auto moved = [&](Index /*row*/, Index p) {
    return residual(0, p) + 0.75 * sign(p) * change(0, p);
  };
  const auto excess = [&](Index p) { return std::max(0.0, moved(0, p)); };

  const Probe<double> length(backend, {1, 1}, constant(0.75));
  for (const Shape shape : {Shape{1, 0}, Shape{1, 1}, Shape{1, 2311}}) {
    const Probe<std::uint8_t> multiplicities(backend, shape, multiplicity);
    const Probe<Real> residuals(backend, shape, residual);
    const Probe<Real> work(backend, shape, change);
    const Pairs<Real> pairs{multiplicities.data, residuals.data, work.data, 0.5, 4};

    const auto derivatives = [&](Index /*row*/, Index p) {
      const double slope = sign(p) * change(0, p);
      return Sums{2 * weight(p) * excess(p) * slope,
                  excess(p) > 0 ? 2 * weight(p) * slope * slope : 0};
    };
    expect_sums(backend, shape, LossAlongLine<Real>{pairs, length.data}, derivatives,
                kRounding<Real>);

    const auto summary = [&](Index /*row*/, Index p) {
      return Sums{weight(p) * excess(p) * excess(p), excess(p) > 0 ? 1.0 : 0.0,
                  0.75 * 0.75 * change(0, p) * change(0, p)};
    };
    expect_sums(backend, shape, AdvancePairs<Real>{pairs, length.data}, summary, kRounding<Real>);
    residuals.expect("the residual", moved, kRounding<Real>);
    work.expect(
        "d loss / d score", [&](Index, Index p) { return 2 * weight(p) * sign(p) * excess(p); },
        kRounding<Real>);
  }
}

template <class Real>
void loss_keeps_nan(Backend& backend) {
  const Probe<std::uint8_t> multiplicities(backend, {1, 1}, constant(1));
  const Probe<Real> residuals(backend, {1, 1}, unset());
  const Probe<Real> work(backend, {1, 1}, constant(0));
  const Probe<double> length(backend, {1, 1}, constant(1));
  const Pairs<Real> pairs{multiplicities.data, residuals.data, work.data, 1, 1};
  expect_sums(
      backend, {1, 1}, AdvancePairs<Real>{pairs, length.data},
      [](Index r, Index c) { return Sums{unset()(r, c)}; }, 0);
}

}  // namespace

void add_sum_cases(Cases& cases) {
  add_in_both_precisions(cases, "row_products", row_products<float>, row_products<double>);
  cases.push_back({"long_sums", long_sums});
  cases.push_back({"totals_repeat_exactly", totals_repeat_exactly});
  add_in_both_precisions(cases, "descent_bodies", descent_bodies<float>, descent_bodies<double>);
  add_in_both_precisions(cases, "loss_bodies", loss_bodies<float>, loss_bodies<double>);
  add_in_both_precisions(cases, "loss_keeps_nan", loss_keeps_nan<float>, loss_keeps_nan<double>);
}

}  // namespace wac::conformance
