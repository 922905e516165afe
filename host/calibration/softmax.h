#pragma once

#include "host/core/matrix.h"
#include "host/core/parallel.h"

namespace wac {

using ScoreBlock = Eigen::Ref<Scores>;
using ConstScoreBlock = Eigen::Ref<const Scores>;

template <class Task>
void for_each_row(const ConstScoreBlock& block, Task task) {
  parallel_ranges(block.rows(), (1 << 15) / std::max<Index>(block.cols(), 1),
                  [&](Index first, Index count) {
                    for (Index r = first; r < first + count; ++r) task(r);
                  });
}

// Per row, ln sum(exp(scale * score)).
Eigen::VectorXf log_sum_exp(const ConstScoreBlock& scores, float scale = 1);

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
