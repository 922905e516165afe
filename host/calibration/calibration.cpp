#include "host/calibration/calibration.h"

#include <Eigen/Cholesky>

namespace wac {
namespace {

Matrix evidence_from_totals(const Eigen::VectorXf& seen_totals, Index seen,
                            const Eigen::VectorXf& written_totals, Index written) {
  Matrix evidence(seen_totals.size(), 3);
  evidence.col(0) = seen_totals.cast<double>().array() - std::log(seen);
  evidence.col(1) = written_totals.cast<double>().array() - std::log(written);
  evidence.col(2).setOnes();
  return evidence;
}

// ln(1 / (1 + exp(-x))) without overflow
double log_sigmoid(double x) { return std::min(x, 0.0) - std::log1p(std::exp(-std::abs(x))); }

// Someone who writes a class expects to meet it, so written classes get more than their share.
double prior_odds_of_written(Index seen, Index written) {
  const double share = static_cast<double>(written) / seen;
  return std::min(6 * share, std::max(2.0, share));
}

}  // namespace

double mean_log_loss(const std::vector<LabelledScores>& groups, double temperature) {
  double total = 0;
  Index count = 0;
  for (const auto& [scores, labels] : groups) {
    total += log_sum_exp(scores, temperature).cast<double>().sum();
    for (Index i = 0; i < scores.rows(); ++i) total -= temperature * scores(i, labels[i]);
    count += scores.rows();
  }
  return total / count;
}

double fit_temperature(const std::vector<LabelledScores>& groups) {
  const auto slope_of_loss = [&](double temperature) {
    double slope = 0;
    for (const auto& [scores, labels] : groups) {
      const Scores probabilities = softmax(static_cast<float>(temperature) * scores);
      for (Index i = 0; i < scores.rows(); ++i)
        slope += probabilities.row(i).dot(scores.row(i)) - scores(i, labels[i]);
    }
    return slope;
  };
  return root_by_bisection(slope_of_loss, 0.1, 100);
}

Matrix Gate::evidence(const ConstScoreBlock& seen_logits, const ConstScoreBlock& written_logits) {
  return evidence_from_totals(log_sum_exp(seen_logits), seen_logits.cols(),
                              log_sum_exp(written_logits), written_logits.cols());
}

// Newton's method, with a unit ridge for when the two outcomes are separable.
Gate Gate::fit(const Matrix& evidence, const Vector& is_written) {
  const double share = is_written.mean();
  const Eigen::ArrayXd weight =
      is_written.array() / (2 * share) + (1 - is_written.array()) / (2 * (1 - share));
  Eigen::Vector3d weights = Eigen::Vector3d::Zero();
  for (int round = 0; round < 15; ++round) {
    const Eigen::ArrayXd p = 1 / (1 + (-evidence * weights).array().exp());
    const Eigen::Vector3d gradient =
        evidence.transpose() * (weight * (p - is_written.array())).matrix() + weights;
    const Eigen::Matrix3d hessian =
        evidence.transpose() * (weight * p * (1 - p)).matrix().asDiagonal() * evidence +
        Eigen::Matrix3d::Identity();
    weights -= hessian.llt().solve(gradient);
  }
  return {weights};
}

void Gate::apply(Scores& logits, Index seen) const {
  const Index written = logits.cols() - seen;
  const Eigen::VectorXf seen_totals = normalize_logits(logits.leftCols(seen));
  const Eigen::VectorXf written_totals = normalize_logits(logits.rightCols(written));
  const Vector log_odds =
      (evidence_from_totals(seen_totals, seen, written_totals, written) * weights).array() +
      std::log(prior_odds_of_written(seen, written));
  for (Index i = 0; i < logits.rows(); ++i) {
    const double of_written = log_sigmoid(log_odds(i));
    logits.row(i).head(seen).array() += static_cast<float>(of_written - log_odds(i));
    logits.row(i).tail(written).array() += static_cast<float>(of_written);
  }
}

}  // namespace wac
