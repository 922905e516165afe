// From evidence to probabilities: how common each class is taken to be.
#pragma once

#include "host/calibration/softmax.h"
#include "host/graph/symbolic.h"
#include "kernels/answers.h"

namespace wac {

using Shares = Eigen::Array<float, 1, kOrigins>;

struct Priors {
  enum class Kind { kBatch, kEqual, kGiven };
  Kind kind = Kind::kBatch;
  Vector abundances;  // kGiven: relative, one per class of the model
};

// The classes that a photo is to be put in, and the prior on them.
class Candidates {
 public:
  // `among` is ascending, and the model's first `seen` classes are photographed. Under matching,
  // the text-only classes are nearly as sharp as those.
  Candidates(const std::vector<Index>& among, Index seen, Index classes, const Priors& priors,
             bool is_matched);

  Index photographed() const { return photographed_; }

  // In a graph, from the evidence for each class of the model and for an unlisted one, and from the
  // novelty, to the probabilities under the fixed shares: of the classes, and of "other".
  std::pair<Symbolic, Symbolic> probabilities(const Symbolic& classes, const Symbolic& unlisted,
                                              const Symbolic& novelty, bool is_closed) const;

  // The fixed shares; or for Kind::kBatch, those that a batch is weighed against.
  const Shares& shares() const { return shares_; }

  // Of each class, and then of "other".
  Vector class_priors(const Shares& shares, bool is_closed) const;

 private:
  friend class Posterior;

  float lookalike_share_;
  bool is_matched_;
  std::vector<Index> among_;
  std::vector<Index> excluded_;
  Index photographed_;
  Eigen::RowVectorXf log_priors_;  // within each class's origin
  Shares shares_;
};

}  // namespace wac
