#pragma once

#include "host/calibration/counts.h"
#include "host/commands/verdicts.h"

namespace wac {

// Counts per class, per group and of "other", with 90% intervals.
class Summary {
 public:
  explicit Summary(const Legend& legend)
      : legend_(legend), named_(Vector::Zero(std::ssize(legend.classes) + 1)) {}

  void add(const Scores& probabilities, const std::vector<Verdict>& verdicts);
  // `priors` as for Census.
  std::string csv(const Vector& priors) const;

 private:
  const Legend& legend_;
  Census census_;
  Vector named_;  // images with each class as their verdict, then those that are likelier "other"
};

}  // namespace wac
