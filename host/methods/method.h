#pragma once

#include "host/graph/symbolic.h"
#include "host/methods/rehearsal.h"

namespace wac {

// Classifiers are rows that multiply an image's row of the ImageMap, unless there is a Head. Their
// scores are raw: calibration is no method's job.
struct Fit {
  Learnt learnt;
  Matrix seen_classifiers;
};

// For a method whose scores are not linear in an image's row. The row is multiplied by
// learnt["detectors"], and `activate` turns the results into what the classifiers multiply.
using Head = Scores (*)(const Learnt& learnt, const Options& options, const Scores& detections);
// The same for `wac export`. Every Head needs one.
using HeadGraph = Symbolic (*)(const Learnt& learnt, const Options& options,
                               const Symbolic& detections);

// A way to get classifiers from descriptions. To add one, define it in a file of its own and list
// it in methods.cpp.
struct Method {
  std::string_view name;
  std::string_view summary;
  Settings usual;  // where it differs from Options
  Grid grid;       // what `train` tunes, keys that cost most to change first
  bool tunes_one_key_at_a_time = false;
  bool has_steady_scale = false;  // its scores mean the same whatever it was fitted to
  HeavySteps steps;               // for the memory plan
  bool writes_with_qps = false;   // so the model must keep the basis images

  Fit (*fit)(TrainingSet& set, const Options& options);
  Matrix (*write)(TrainingSet& set, const Options& options, const Learnt& learnt,
                  const ClassViews& classes);
  Head activate = nullptr;
  HeadGraph activate_in_graph = nullptr;
  // Only of a method that learns from the images' moments alone, and rehearses on a few exemplars.
  // Its models can be edited, and its classes may lack a description.
  std::unique_ptr<Rehearsal> (*rehearse)(TrainingSet& set, const Options& options,
                                         const Exemplars& exemplars) = nullptr;
  // For --joint: moves images' rows, on the device, to where those of one class lie close together.
  // Returns the classifiers' directions there.
  Matrix (*place_for_joint)(Backend& backend, const Options& options, const Learnt& learnt,
                            const Matrix& scatter, double shots, const Matrix& classifiers,
                            View<float> images) = nullptr;

  bool is_kernel_method() const { return usual.values().contains("image_kernel"); }
  bool is_editable() const { return rehearse != nullptr; }
};

const std::vector<Method>& all_methods();
// An InputError if there is none.
const Method& method_named(std::string_view name);

// Some classifiers of a method, on the device. What it is given must outlive it.
class RawScorer {
 public:
  RawScorer(ImageSpace& space, const Method& method, const Options& options, const Learnt& learnt,
            const Matrix& classifiers);

  // Of images alongside that space.
  void score(ImageSpace& images, const ScoreVisitor& visit) const;
  Scores scores(ImageSpace& images) const;

 private:
  DeviceClassifiers weights_;
  Index classes_;
  std::function<Scores(const Scores&)> head_;
};

}  // namespace wac
