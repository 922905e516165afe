#pragma once

#include "host/core/matrix.h"

namespace wac {

using ScoreBlock = Eigen::Ref<Scores>;
using ConstScoreBlock = Eigen::Ref<const Scores>;

// Per row, ln sum(exp(scale * score)).
Eigen::VectorXf log_sum_exp(const ConstScoreBlock& scores, float scale = 1);

// Makes each row the logarithms of probabilities, and returns what it subtracted.
Eigen::VectorXf normalize_logits(ScoreBlock logits);

void exponentiate(ScoreBlock values);
Scores softmax(Scores logits);

// Where a rising function crosses zero, between two positive bounds and to about 0.1%.
template <class Rising>
double root_by_bisection(Rising rising, double low, double high) {
  for (int round = 0; round < 12; ++round) {
    const double middle = std::sqrt(low * high);
    (rising(middle) > 0 ? high : low) = middle;
  }
  return std::sqrt(low * high);
}

}  // namespace wac
