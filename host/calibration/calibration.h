// Turns any method's raw scores into evidence: for each class, the log of how much likelier a photo
// is under it than under a related class that is not listed.
#pragma once

#include "host/calibration/survey.h"
#include "host/graph/symbolic.h"

namespace wac {

// With z a standardized score, n the class's shots, and u and v the soft maxima ln mean(exp(z)) and
// ln mean(exp(3 z)) over the photographed classes, the evidence is
//   for a photographed class   (w0 + w1 / n) z + w2 + w3 / n
//   for a text-only class      w4 z + w5 + w6 u + w7 v
//   for an unlisted class      w8 u + w9 v
// A photo of a class's relative scores high for that class too, hence the u and the v.
struct Calibration {
  using Weights = Eigen::Matrix<double, 10, 1>;

  Scales scales;
  Weights weights;

  // By maximum likelihood, drawn towards modest weights where the surveys have few classes.
  static Calibration fit(const std::vector<Survey>& surveys, const Scales& scales);
  // For scores that are already meant as evidence: it is drawn towards leaving them as they are.
  static Calibration fit_to_logits(std::vector<Survey> surveys);

  // With a column per class, the photographed ones first, and then one for an unlisted class. The
  // rows are those of WeighImages::terms.
  Scores terms(const Vector& shots, Index classes) const;
  // In a graph: the evidence for the classes, and for an unlisted one.
  std::pair<Symbolic, Symbolic> to_evidence(const Symbolic& scores, const Vector& shots) const;
};

}  // namespace wac
