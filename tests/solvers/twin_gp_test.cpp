#include "host/solvers/twin_gp.h"

#include <gtest/gtest.h>

namespace wac {
namespace {

struct TwinGp : testing::Test {
  double evaluate(const Vector& output, double* gradient = nullptr) const {
    double value = NAN;
    EXPECT_TRUE(process.evaluate(weights, 0.4, output.data(), &value, gradient));
    return value;
  }

  Matrix outputs = Matrix::NullaryExpr(
      9, 4, [](Index r, Index c) { return std::sin(1.0 + r * r + 3 * c * r + c); });
  TwinGaussianProcess process{outputs, 1.5, 0.1};
  Vector weights = Vector::LinSpaced(9, -0.1, 0.4);
  Vector start = Vector::LinSpaced(4, -0.3, 0.5);
  Vector gradient = Vector(4);
};

TEST_F(TwinGp, GradientAgreesWithFiniteDifferences) {
  evaluate(start, gradient.data());
  for (Index i = 0; i < 4; ++i) {
    const Vector step = 1e-6 * Vector::Unit(4, i);
    EXPECT_NEAR(gradient(i), (evaluate(start + step) - evaluate(start - step)) / 2e-6, 1e-7);
  }
}

TEST_F(TwinGp, PredictsAStationaryPointBelowItsStart) {
  const auto [output, failure] = process.predict(weights, 0.4, start);
  EXPECT_LT(evaluate(output, gradient.data()), evaluate(start));
  EXPECT_LT(gradient.norm(), 1e-5);
  EXPECT_EQ(failure, "");
}

TEST_F(TwinGp, ReportsASolveThatFails) {
  start(0) = NAN;
  EXPECT_NE(process.predict(weights, 0.4, start).failure, "");
}

}  // namespace
}  // namespace wac
