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

double least_log_loss(const std::vector<LabelledScores>& groups) {
  const auto slope_of_loss = [&](double factor) {
    double slope = 0;
    for (const auto& [scores, labels] : groups) {
      const Scores probabilities = softmax(static_cast<float>(factor) * scores);
      for (Index i = 0; i < scores.rows(); ++i)
        slope += probabilities.row(i).dot(scores.row(i)) - scores(i, labels[i]);
    }
    return slope;
  };
  const double factor = root_by_bisection(slope_of_loss, 0.1, 100);
  double total = 0;
  Index count = 0;
  for (const auto& [scores, labels] : groups) {
    total += log_sum_exp(scores, factor).cast<double>().sum();
    for (Index i = 0; i < scores.rows(); ++i) total -= factor * scores(i, labels[i]);
    count += scores.rows();
  }
  return total / std::max<Index>(count, 1);
}

Scores softmax(Scores logits) {
  normalize_logits(logits);
  exponentiate(logits);
  return logits;
}

}  // namespace wac
