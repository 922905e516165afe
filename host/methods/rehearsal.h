#pragma once

#include "host/calibration/calibration.h"
#include "host/images/sampling.h"
#include "host/methods/lesson.h"
#include "host/methods/validation.h"

namespace wac {

struct Calibration {
  // Typical values, for where there is too little to validate on.
  double seen_temperature = 15;
  double written_temperature = 10;
  Gate gate;
  AccuracyCurve accuracy;
};

// `auto` rehearses on the seen classes: it holds out some images of every class, and then, fold by
// fold, writes classifiers for some classes from the others' descriptions and means. A written
// classifier is a mixture of seen ones, so after one product all of it is class-sized.
class Rehearsal {
 public:
  Rehearsal(Lesson& lesson, Index folds);

  // One pass over the lesson's open keys, by the held-out classes' log-loss.
  Settings choose(const Settings& settings);
  Calibration calibrate(const Settings& settings);

 private:
  struct Whitened {
    Matrix gram;
    Vector inverse_lengths;
    Scores scores;  // of the held-out images, by the seen classes' scorers
  };

  const Whitened& whitened(const Settings& settings);
  Scores written_scores(const Settings& settings, const Whitened& space, const ClassFold& fold,
                        const std::vector<Index>& rows) const;
  std::vector<LabelledScores> validate(const Settings& settings);

  Lesson& lesson_;
  std::unique_ptr<ImageSpace> held_out_;
  Moments kept_moments_;
  std::vector<ClassFold> folds_;
};

}  // namespace wac
