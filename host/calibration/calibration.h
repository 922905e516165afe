// Turns any method's raw scores into evidence: for each class, the log of how much likelier a photo
// is under it than under a related class that is not listed.
#pragma once

#include "host/calibration/survey.h"

namespace wac {

// With z a standardized score, n the class's shots, and u = ln mean(exp(z)) over the photographed
// classes, the evidence is
//   for a photographed class   (w0 + w1 / n) z + w2 + w3 / n
//   for a text-only class      w4 z + w5 + w6 u
//   for an unlisted class      w7 u
// A photo that is like some photographed class scores high for its relatives too, hence the u.
struct Calibration {
  using Weights = Eigen::Matrix<double, 8, 1>;

  Scales scales;
  Weights weights;

  // By maximum likelihood, drawn towards modest weights where the surveys have few classes.
  static Calibration fit(const std::vector<Survey>& surveys, const Scales& scales);

  // In place; the photographed classes come first. Returns the evidence for an unlisted class.
  Eigen::VectorXf to_evidence(Scores& scores, const Vector& shots) const;
};

}  // namespace wac
