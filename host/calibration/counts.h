#pragma once

#include <random>
#include <span>

#include "host/calibration/softmax.h"

namespace wac {

// How many photos of each class a batch holds. Summed probabilities would make common classes
// rarer than they are, and rare ones commoner, because they assume the abundances to be known.
class Census {
 public:
  // A row per photo: its probability of each class. The rest is that of "other".
  void add(const Scores& probabilities);

  // Draws each photo's class, abundances from those, and the classes again. A row per draw;
  // a column per class, then "other". `priors` are those of the probabilities, in the same order.
  Matrix draw_counts(const Vector& priors) const;

 private:
  Vector draw_classes(const Vector& factors, std::mt19937_64& random) const;

  // Each photo's likeliest classes, and then "other".
  std::vector<std::pair<std::int32_t, float>> entries_;
  std::vector<std::size_t> ends_;
};

}  // namespace wac
