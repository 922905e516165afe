#pragma once

#include "host/core/matrix.h"
#include "host/core/parallel.h"

namespace wac {

using ScoreBlock = Eigen::Ref<Scores>;
using ConstScoreBlock = Eigen::Ref<const Scores>;

// Per row, ln sum(exp(scale * score)).
Eigen::VectorXf log_sum_exp(const ConstScoreBlock& scores, float scale = 1);

// A soft maximum of each row's products with the `others`. With `skips_own`, its product with the
// same row of those counts as -1.
Vector soft_nearest(const Matrix& rows, const Matrix& others, float sharpness,
                    bool skips_own = false);

// Makes each row the logarithms of probabilities, and returns what it subtracted.
Eigen::VectorXf normalize_logits(ScoreBlock logits);

void exponentiate(ScoreBlock values);
Scores softmax(Scores logits);

struct LabelledScores {
  Scores scores;
  Labels labels;
};

// The mean log-loss under the factor on the scores that makes it least; 0 if there are no images.
double least_log_loss(const std::vector<LabelledScores>& groups);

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
