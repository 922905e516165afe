#pragma once

#include "host/evaluation/metrics.h"
#include "host/evaluation/split.h"
#include "host/model/train.h"

namespace wac {

// One method on one split.
struct Run {
  Measurement measurement;
  std::vector<std::string> classes;  // of the measurement's columns
  Settings tuned;
  std::vector<SolverLog::Transfer> transfers;
  double training_seconds = 0;
};

struct MethodResult {
  std::string method;
  bool is_transductive = false;  // it saw the unlabelled test images
  std::vector<Run> runs;         // one per split

  std::string label() const {
    return is_transductive ? method + " --joint (transductive)" : method;
  }
  double mean(const MetricInfo& metric) const;
  // The sample standard deviation over the splits; NaN for one.
  double spread(const MetricInfo& metric) const;
  // As a table shows it: "31.3", "31.3 ± 2.0", or "-".
  std::string cell(const MetricInfo& metric) const;
};

struct Evaluation {
  std::string protocol;
  std::vector<MethodResult> results;
};

struct EvaluateOptions {
  std::vector<std::string> methods{"auto"};
  TrainOptions training;  // but for its method
  bool joint = false;     // adds a transductive result for `auto`
};

// Throws what evaluate() would of the names, descriptions and settings. It reads no image.
void check_evaluation(const Context& context, const Dataset& dataset, const Protocol& protocol,
                      const EvaluateOptions& options);

// Nothing of a split's test images but the set of unseen classes reaches the model.
Evaluation evaluate(const Context& context, Dataset dataset, const Protocol& protocol,
                    const EvaluateOptions& options);

// Measures a saved model, on those of the images that it was not trained on.
Evaluation evaluate_model(const Context& context, const Model& model, const LabelledImages& photos,
                          bool joint);

// Measures someone else's scores: a row per test image, a column per class of `classes`.
struct GivenScores {
  Array scores;
  std::vector<std::string> classes;
  std::vector<std::string> labels;
  std::string label_source;
};

Evaluation evaluate_scores(const GivenScores& given, const std::vector<std::string>& unseen,
                           const std::string& unseen_source);

}  // namespace wac
