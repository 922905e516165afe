// Formulations C, D and E: a linear map from descriptions to hyperplanes.
#include "host/methods/components.h"

namespace wac {
namespace {

Fit fit_linear_transfer(TrainingSet& set, const Options& options) {
  return fit_transfer(set, options, Form::kLinear);
}

Matrix write_linear_transfer(TrainingSet& set, const Options& options, const Learnt& learnt,
                             const ClassViews& classes) {
  return transferred(set, options, learnt, classes, Form::kLinear);
}

Matrix write_constrained_dt(TrainingSet& set, const Options& options, const Learnt& learnt,
                            const ClassViews& classes) {
  const Matrix transfer = write_linear_transfer(set, options, learnt, classes);
  return options.adjustment.adjusts_constrained_dt
             ? adjusted_hyperplanes(set, options, transfer, {})
             : transfer;
}

Fit fit_regression_dt(TrainingSet& set, const Options& options) {
  Fit fit = fit_svms(set, options);
  fit.learnt.merge(fit_linear_transfer(set, options).learnt);
  return fit;
}

Matrix write_regression_dt(TrainingSet& set, const Options& options, const Learnt& learnt,
                           const ClassViews& classes) {
  return adjusted_hyperplanes(set, options, write_linear_transfer(set, options, learnt, classes),
                              twin_gaussian_process(set, options, learnt, classes));
}

// The paper chooses among these formulations by AUC.
const Settings::Values::value_type kForAuc{"tune_for", "auc"};
const Grid::value_type kLinearLambdas{"lambda1", {0.01, 0.03, 0.1}};
const Grid::value_type kLinearWeights{"positive_weight", {3, 10, 30}};

}  // namespace

Method dt_method() {
  return {.name = "dt",
          .summary = "Linear domain transfer (C, Eq. 7)",
          .usual = {kForAuc},
          .grid = {kLinearWeights, kLinearLambdas},
          .steps = {.transfer = true},
          .fit = fit_linear_transfer,
          .write = write_linear_transfer};
}

Method constrained_dt_method() {
  return {.name = "constrained-dt",
          .summary = "dt, pulled towards the seen classes' SVMs (D); adjust=true adds Eq. 8",
          .usual = {kForAuc, {"lambda2", "0.1"}},
          .grid = {kLinearWeights, kLinearLambdas, {"lambda2", {0.01, 0.1}}},
          .steps = {.transfer = true, .qps = true},
          .writes_with_qps = true,
          .fit = fit_linear_transfer,
          .write = write_constrained_dt};
}

Method regression_dt_method() {
  return {.name = "regression-dt",
          .summary = "dt and tgp together, with the seen images as negatives (E, Eq. 8)",
          .usual = {kForAuc},
          .grid = {kLinearWeights, kLinearLambdas, {"transfer_weight", {10, 100}}},
          .steps = {.transfer = true, .qps = true},
          .writes_with_qps = true,
          .fit = fit_regression_dt,
          .write = write_regression_dt};
}

}  // namespace wac
