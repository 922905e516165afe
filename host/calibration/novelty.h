#pragma once

#include "host/calibration/softmax.h"
#include "host/graph/symbolic.h"

namespace wac {

// Tells photos of unrelated things, blank frames and other encoders' features from photos like the
// training ones. It does not depend on the method: scores say little about what they never met.
struct Novelty {
  // Some classes' mean features at unit length, spread over all of the classes. None if unknown.
  Matrix prototypes;
  // Of a training photo's greatest cosine to the prototype of a class other than its own.
  double mean = 0;
  double spread = 1;

  // `looks` has a row per class, and `photos` one per label. Their lengths do not matter.
  static Novelty fit(MatrixOf<float> looks, MatrixOf<float> photos, const Labels& labels);

  // By how many spreads each photo is less familiar than one of a related class would be.
  Symbolic of(const Symbolic& cosines) const { return (cosines.row_maxima() - mean) / -spread; }
};

}  // namespace wac
