#include "host/solvers/conformance/sample_problem.h"

#include <cmath>

#include "host/solvers/conformance/probe.h"

namespace wac::conformance {

Matrix sample_gram(Index points, Index classes) {
  constexpr Index kDimensions = 6;
  const Formula centre = noise(1);
  const Formula spread = noise(2);
  const auto point = [&](Index i, Index d) { return centre(i % classes, d) + 0.6 * spread(i, d); };
  Matrix gram(points, points);
  for (Index a = 0; a < points; ++a) {
    for (Index b = 0; b <= a; ++b) {
      double squared = 0;
      for (Index d = 0; d < kDimensions; ++d) squared += std::pow(point(a, d) - point(b, d), 2);
      // Rounded, so that both precisions solve the very same problem.
      gram(a, b) = gram(b, a) = static_cast<float>(std::exp(-0.5 * squared));
    }
  }
  return gram;
}

std::vector<std::int32_t> sample_labels(Index points, Index classes) {
  std::vector<std::int32_t> labels(points);
  for (Index i = 0; i < points; ++i) labels[i] = static_cast<std::int32_t>(i % classes);
  return labels;
}

}  // namespace wac::conformance
