#include "host/calibration/counts.h"

#include <random>

#include "host/core/indices.h"

namespace wac {
double knob(const char* name, double usual);
namespace {

constexpr Index kClassesKept = 32;
constexpr float kLeastProbability = 1e-4F;
constexpr Index kChains = 8;
constexpr Index kRoundsDiscarded = 15;
constexpr Index kDrawsPerChain = 25;

}  // namespace

void Census::add(const Scores& probabilities) {
  for (const auto& row : probabilities.rowwise()) {
    for (const Index c : indices_of_largest(row.size(), kClassesKept, row)) {
      if (row(c) >= kLeastProbability) entries_.emplace_back(c, row(c));
    }
    entries_.emplace_back(-1, std::max(1 - row.sum(), 1e-30F));
    ends_.push_back(entries_.size());
  }
}

Matrix Census::draw_counts(const Vector& priors) const {
  const Index other = priors.size() - 1;
  // As much as half a photo of each class.
  const Vector prior_photos = (knob("K_ALPHA", 0.5) * priors.size() * priors).cwiseMax(1e-3);
  // Calibration holds over all classes, and each one's own evidence is somewhat off. The spread of
  // that error's logarithm is drawn once for each chain.
  const double kEvidenceError = knob("K_EVERR", 0.5);

  Matrix draws(kChains * kDrawsPerChain, priors.size());
  parallel_for(kChains, [&](Index chain) {
    std::mt19937_64 random(chain);
    std::lognormal_distribution error(0.0, kEvidenceError);
    std::uniform_real_distribution uniform;
    const Vector errors = Vector::NullaryExpr(priors.size(), [&] { return error(random); });
    Vector factors = errors;  // on the probabilities
    std::vector<double> totals;
    for (Index round = -kRoundsDiscarded; round < kDrawsPerChain; ++round) {
      Vector counts = Vector::Zero(priors.size());
      for (std::size_t first = 0; const std::size_t end : ends_) {
        totals = {0};
        for (std::size_t e = first; e < end; ++e)
          totals.push_back(totals.back() +
                           entries_[e].second * factors(e + 1 < end ? entries_[e].first : other));
        const std::size_t chosen = first + (std::upper_bound(totals.begin() + 1, totals.end() - 1,
                                                             uniform(random) * totals.back()) -
                                            totals.begin() - 1);
        ++counts(chosen + 1 < end ? entries_[chosen].first : other);
        first = end;
      }
      if (round >= 0) draws.row(chain * kDrawsPerChain + round) = counts;
      for (Index c = 0; c <= other; ++c) {
        const double abundance = std::gamma_distribution(prior_photos(c) + counts(c))(random);
        factors(c) = priors(c) > 0 ? errors(c) * abundance / priors(c) : 0;
      }
    }
  });
  return draws;
}

}  // namespace wac
