#include "host/calibration/counts.h"

#include "host/core/indices.h"

namespace wac {
namespace {

constexpr Index kClassesKept = 32;
constexpr float kLeastProbability = 1e-3F;
constexpr Index kDraws = 100;
// Calibration holds over all classes together, and each one's own evidence is off by some factor.
// This spread of its logarithm was chosen on simulated surveys.
constexpr double kEvidenceError = 1;

}  // namespace

void Census::add(const Scores& probabilities) {
  for (const auto& row : probabilities.rowwise()) {
    const std::vector<Index> likely =
        indices_where(row.size(), [&](Index c) { return row(c) >= kLeastProbability; });
    for (const Index i : indices_of_largest(std::ssize(likely), kClassesKept,
                                            [&](Index own) { return row(likely[own]); }))
      entries_.emplace_back(likely[i], row(likely[i]));
    entries_.emplace_back(row.size(), std::max(1 - row.sum(), 1e-30F));
    ends_.push_back(entries_.size());
  }
}

Vector Census::draw_classes(const Vector& factors, std::mt19937_64& random) const {
  Vector counts = Vector::Zero(factors.size());
  for (std::size_t first = 0; const std::size_t end : ends_) {
    const auto own = std::span(entries_).subspan(first, end - first);
    double left = 0;
    for (const auto& [c, probability] : own) left += probability * factors(c);
    left *= std::uniform_real_distribution()(random);
    auto chosen = own.begin();
    while (chosen + 1 < own.end() && (left -= chosen->second * factors(chosen->first)) > 0)
      ++chosen;
    ++counts(chosen->first);
    first = end;
  }
  return counts;
}

// A single round of feedback: more would mostly feed on the errors.
Matrix Census::draw_counts(const Vector& priors) const {
  Matrix draws(kDraws, priors.size());
  parallel_for(kDraws, [&](Index draw) {
    std::mt19937_64 random(draw);
    std::lognormal_distribution error(0.0, kEvidenceError);
    Vector factors = Vector::NullaryExpr(priors.size(), [&] { return error(random); });
    const Vector counts = draw_classes(factors, random) + priors.size() * priors;
    for (Index c = 0; c < priors.size(); ++c)
      factors(c) *= priors(c) > 0 ? std::gamma_distribution(counts(c))(random) / priors(c) : 0;
    draws.row(draw) = draw_classes(factors, random);
  });
  return draws;
}

}  // namespace wac
