#include "host/methods/trust.h"

#include "host/calibration/softmax.h"

namespace wac {
namespace {

// The loss (1 - p^leniency) / leniency, of logits made so much sharper. At 0 it is log-loss.
struct Loss {
  float leniency;
  float sharpening;
};
constexpr Loss kLogLoss{0, 1};
// It gives up on hopeless images, and favours logits about this much sharper than they should be.
constexpr Loss kLenientLoss{0.7F, 2.9F};
// What a class is worth at most, since its images fail together.
constexpr double kImagesPerClass = 3;
constexpr double kRegressionSpread = 3;
constexpr double kAlignedSpread = 20;
constexpr double kRefinement = 0.3;  // the second fit's spread, relative to the first's result
constexpr int kTrustRounds = 7;

// The gradient, and Gauss and Newton's Hessian, side by side and summed over the classes.
Matrix slope_and_curvature(const SourceScores& group, const Vector& weights, Loss loss) {
  const Index sources = weights.size();
  Scores p = Scores::Zero(std::ssize(group.labels), group.of_source.front().cols());
  for (Index s = 0; s < sources; ++s) p += loss.sharpening * weights(s) * group.of_source[s];
  to_probabilities(p);
  Vector sizes = Vector::Zero(p.cols());
  for (const std::int32_t c : group.labels) ++sizes(c);

  Matrix total = Matrix::Zero(sources, 1 + sources);
  Scores own(sources, p.cols());
  for (Index i = 0; i < p.rows(); ++i) {
    for (Index s = 0; s < sources; ++s) own.row(s) = loss.sharpening * group.of_source[s].row(i);
    own.colwise() -= own.lazyProduct(p.row(i).transpose()).eval();
    const Index truth = group.labels[i];
    const double weight = group.weight * std::pow(p(i, truth), loss.leniency) /
                          std::max(sizes(truth) / kImagesPerClass, 1.0);
    total.col(0) -= weight * own.col(truth).cast<double>();
    total.rightCols(sources) +=
        weight * Scores(own * p.row(i).asDiagonal()).lazyProduct(own.transpose()).cast<double>();
  }
  return total;
}

// Each is drawn to its usual value by a normal prior.
Vector fit_weights(const std::vector<SourceScores>& groups, const Vector& usual,
                   const Vector& spread, Loss loss) {
  const Index sources = usual.size();
  const Vector pull = spread.cwiseMax(1e-6).array().square().inverse();

  // Log-loss is convex, and its steps from 0 never overshoot.
  Vector weights = loss.leniency > 0 ? usual : (spread.array() > 0).select(0, usual);
  for (int round = 0; round < kTrustRounds; ++round) {
    std::vector<Matrix> parts(groups.size());
    parallel_for(std::ssize(groups),
                 [&](Index g) { parts[g] = slope_and_curvature(groups[g], weights, loss); });
    Matrix total(sources, 1 + sources);
    total << pull.cwiseProduct(weights - usual), Matrix(pull.asDiagonal());
    for (const Matrix& part : parts) total += part;

    // The quadratic model's least point with no negative weight, a coordinate at a time.
    Vector step = Vector::Zero(sources);
    for (int sweep = 0; sweep < 200; ++sweep) {
      for (Index s = 0; s < sources; ++s) {
        const double slope = total(s, 0) + total.row(s).tail(sources).dot(step);
        step(s) = std::max(step(s) - slope / total(s, 1 + s), -weights(s));
      }
    }
    weights += step;
  }
  return weights;
}

}  // namespace

Settings fit_trust(const std::vector<SourceScores>& groups, TrustOptions usual,
                   const Settings& fixed) {
  Keys keys;
  usual.declare(keys);
  Vector weights(keys.size());
  weights << usual.of_regression, Vector::Map(usual.of_aligned.data(), weights.size() - 1);
  const auto is_open = [&](Index s) { return !fixed.values().contains(keys[s].name); };
  const Vector spreads = Vector::NullaryExpr(weights.size(), [&](Index s) {
    return !is_open(s) ? 0 : s == 0 ? kRegressionSpread : kAlignedSpread;
  });
  weights = fit_weights(groups, weights, spreads, kLogLoss);
  // Log-loss hedges against the few classes whose names mislead, at a cost in accuracy to the rest.
  weights = fit_weights(groups, weights, spreads.cwiseMin(kRefinement * weights), kLenientLoss);
  Settings learnt;
  for (Index s = 0; s < weights.size(); ++s) {
    if (is_open(s)) learnt.set(keys[s].name, fmt::format("{:.1f}", std::abs(weights(s))));
  }
  return learnt;
}

}  // namespace wac
