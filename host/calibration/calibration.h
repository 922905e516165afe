// Turns the scores of seen and of written classes into one distribution.
//
// Written classifiers score lower than trained ones even on their own images, and by an amount
// that no single offset fixes. So each side gets its own softmax, and a gate divides the
// probability between the two sides.
#pragma once

#include "host/calibration/softmax.h"

namespace wac {

struct LabelledScores {
  Scores scores;
  Labels labels;
};

// The factor on the scores under which softmax gives the labels their highest likelihood.
double fit_temperature(const std::vector<LabelledScores>& groups);
double mean_log_loss(const std::vector<LabelledScores>& groups, double temperature);

// Logistic regression from the two sides' evidence to whether an image is of a written class.
struct Gate {
  Eigen::Vector3d weights{-0.6, 0.85, 2};  // typical, for where nothing can be validated

  // A row per image: ln mean(exp(logit)) of the seen side, of the written side, and 1.
  static Matrix evidence(const ConstScoreBlock& seen_logits, const ConstScoreBlock& written_logits);
  // Both outcomes weigh the same in total.
  static Gate fit(const Matrix& evidence, const Vector& is_written);

  // Replaces logits, the `seen` classes' first, by log-probabilities.
  void apply(Scores& logits, Index seen) const;
};

}  // namespace wac
