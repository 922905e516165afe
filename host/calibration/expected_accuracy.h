// How often text-only classes will be told apart, judged by their descriptions.
#pragma once

#include <optional>

#include "host/calibration/survey.h"

namespace wac {

struct Range {
  double low;
  double high;
};

// Squared distances between the classes' predicted means, from their `kernel` to the seen classes
// and their `mixtures` of those. Classes unlike any seen one all get about the same prediction.
Matrix separations_of(const Matrix& kernel, const Matrix& mixtures);

// A photo goes to each class in proportion to exp(-sharpness * its separation from the true one).
// This is the range of sharpness that the surveys bear out; empty if they cannot tell.
std::optional<Range> fit_sharpness(const std::vector<Survey>& surveys);

// Top-1 accuracy among the classes, as a mean over them.
Range expected_accuracy(const Matrix& separations, Range sharpness);

}  // namespace wac
