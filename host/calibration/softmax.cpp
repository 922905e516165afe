#include "host/calibration/softmax.h"

#include "host/core/parallel.h"
#include "host/core/vectorize.h"
#include "kernels/answers.h"

namespace wac {
namespace {

WAC_VECTORIZED float row_log_sum_exp(const float* row, Index count, float scale) {
  float top = -kInfinity<float>;
#pragma omp simd reduction(max : top)
  for (Index i = 0; i < count; ++i) top = row[i] > top ? row[i] : top;
  float total = 0;
#pragma omp simd reduction(+ : total)
  for (Index i = 0; i < count; ++i) total += bounded_exp(scale * (row[i] - top));
  return scale * top + std::log(total);
}

// One image's log-loss, and its first two derivatives in the factor on the scores.
WAC_VECTORIZED Eigen::Array3d loss_and_derivatives(const float* row, Index count, Index truth,
                                                   float factor) {
  const float top = Eigen::VectorXf::Map(row, count).maxCoeff();
  float total = 0;
  float first = 0;
  float second = 0;
#pragma omp simd reduction(+ : total, first, second)
  for (Index i = 0; i < count; ++i) {
    const float gap = row[i] - top;
    const float odds = bounded_exp(factor * gap);
    total += odds;
    first += odds * gap;
    second += odds * gap * gap;
  }
  const double mean = first / total;
  const double own = row[truth] - top;
  return {std::log(total) - factor * own, mean - own, second / total - mean * mean};
}

WAC_VECTORIZED void exponentiate_row(float* row, Index count) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) row[i] = bounded_exp(row[i]);
}

}  // namespace

Eigen::VectorXf log_sum_exp(const ConstScoreBlock& scores, float scale) {
  Eigen::VectorXf totals(scores.rows());
  for_each_row(scores, [&](Index r) {
    totals(r) = row_log_sum_exp(scores.row(r).data(), scores.cols(), scale);
  });
  return totals;
}

Vector soft_nearest(const Matrix& rows, const Matrix& others, float sharpness, bool skips_own) {
  const Scores single = others.cast<float>();
  Vector totals(rows.rows());
  parallel_ranges(rows.rows(), 256, [&](Index first, Index count) {
    Scores products = Scores(rows.middleRows(first, count).cast<float>()) * single.transpose();
    if (skips_own) products.diagonal(first).setConstant(-1);
    totals.segment(first, count) = log_sum_exp(products, sharpness).cast<double>();
  });
  return (totals.array() - std::log(others.rows())) / sharpness;
}

Eigen::VectorXf normalize_logits(ScoreBlock logits) {
  Eigen::VectorXf totals(logits.rows());
  for_each_row(logits, [&](Index r) {
    totals(r) = row_log_sum_exp(logits.row(r).data(), logits.cols(), 1);
    logits.row(r).array() -= totals(r);
  });
  return totals;
}

void exponentiate(ScoreBlock values) {
  for_each_row(values, [&](Index r) { exponentiate_row(values.row(r).data(), values.cols()); });
}

// The loss is convex in the factor, so Newton's method finds it.
double least_log_loss(const std::vector<LabelledScores>& groups) {
  double factor = 3;
  Eigen::Array3d loss = Eigen::Array3d::Zero();
  for (int round = 0; round < 20; ++round) {
    Eigen::Array3Xd parts = Eigen::Array3Xd::Zero(3, std::ssize(groups));
    parallel_for(parts.cols(), [&](Index g) {
      const auto& [scores, labels] = groups[g];
      for (Index i = 0; i < scores.rows(); ++i)
        parts.col(g) += loss_and_derivatives(&scores(i, 0), scores.cols(), labels[i], factor);
    });
    loss = parts.rowwise().sum();
    const double next = std::clamp(factor - loss(1) / std::max(loss(2), 1e-30),
                                   std::max(factor / 4, 0.1), std::min(factor * 4, 100.0));
    if (std::abs(next - factor) < 2e-3 * factor) break;
    factor = next;
  }
  Index count = 0;
  for (const LabelledScores& group : groups) count += group.scores.rows();
  return loss(0) / std::max<Index>(count, 1);
}

Scores softmax(Scores logits) {
  normalize_logits(logits);
  exponentiate(logits);
  return logits;
}

}  // namespace wac
