#include "host/calibration/softmax.h"

#include "host/core/parallel.h"
#include "host/core/vectorize.h"
#include "kernels/scalar.h"

namespace wac {
namespace {

// Vector exp falls back to scalar code for results near underflow.
constexpr float kLeastExponent = -80;

WAC_VECTORIZED float row_log_sum_exp(const float* row, Index count, float scale) {
  float top = -kInfinity<float>;
#pragma omp simd reduction(max : top)
  for (Index i = 0; i < count; ++i) top = row[i] > top ? row[i] : top;
  float total = 0;
#pragma omp simd reduction(+ : total)
  for (Index i = 0; i < count; ++i)
    total += exponential(greater(scale * (row[i] - top), kLeastExponent));
  return scale * top + std::log(total);
}

WAC_VECTORIZED void exponentiate_row(float* row, Index count) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) row[i] = exponential(greater(row[i], kLeastExponent));
}

template <class Task>
void for_each_row(const ConstScoreBlock& block, Task task) {
  parallel_ranges(block.rows(), (1 << 15) / std::max<Index>(block.cols(), 1),
                  [&](Index first, Index count) {
                    for (Index r = first; r < first + count; ++r) task(r);
                  });
}

}  // namespace

Eigen::VectorXf log_sum_exp(const ConstScoreBlock& scores, float scale) {
  Eigen::VectorXf totals(scores.rows());
  for_each_row(scores, [&](Index r) {
    totals(r) = row_log_sum_exp(scores.row(r).data(), scores.cols(), scale);
  });
  return totals;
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

Scores softmax(Scores logits) {
  normalize_logits(logits);
  exponentiate(logits);
  return logits;
}

}  // namespace wac
