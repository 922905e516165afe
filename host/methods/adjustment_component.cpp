// The components that rest on the QP solver.
#include "host/core/error.h"
#include "host/methods/components.h"

namespace wac {

// A classifier is far more sensitive to the KKT residual than to Eq. 10's objective.
QpOptions qp_accuracy(const Options& options) {
  return {.tolerance = 1e-3 * options.solver.tolerance};
}

Matrix record_adjustment(TrainingSet& set, QpSolutions solutions) {
  if (!solutions.values.allFinite())
    throw Failure("a QP overflowed: scale the features or kernels down");
  set.log.adjustments = std::move(solutions.outcomes);
  return std::move(solutions.values);
}

Matrix adjusted_hyperplanes(TrainingSet& set, const Options& options, const Matrix& transfer,
                            const Matrix& regression) {
  const bool has_transfer = transfer.size() > 0;
  const Matrix& any = has_transfer ? transfer : regression;
  Matrix priors = Matrix::Zero(any.rows(), any.cols());
  if (has_transfer) priors += options.adjustment.transfer_weight * transfer;
  if (regression.size() > 0) priors += 2 * options.adjustment.regression_weight * regression;
  const HyperplaneAdjustment adjustment{
      options.adjustment.has_seen_constraint ? options.adjustment.slack_cost : 0,
      has_transfer ? options.adjustment.correlation() : std::nullopt};
  return record_adjustment(
      set, set.images.adjust_hyperplanes(priors, transfer, adjustment, qp_accuracy(options)));
}

}  // namespace wac
