#pragma once

#include <Eigen/Cholesky>

#include "host/methods/method.h"

namespace wac {

inline const Matrix& second_moment(TrainingSet& set) {
  return set.cache.get(std::tuple(), [&] { return set.moments().second(); });
}

// Ridge regression from the images' rows to each seen class's indicator: Y'X (X'X + ridge I)^-1.
// It has no bias, so a zero ends each row.
inline const Matrix& class_indicators(TrainingSet& set, const Options& options) {
  return set.cache.get(options.regression.image_ridge, [&] {
    const Matrix& sums = set.moments().sums;
    Matrix regularized = second_moment(set);
    regularized.diagonal().array() += options.regression.image_ridge;
    Matrix weights = Matrix::Zero(sums.rows(), sums.cols() + 1);
    weights.leftCols(sums.cols()) =
        Eigen::LLT<Eigen::Ref<Matrix>>(regularized).solve(sums.transpose()).transpose();
    return weights;
  });
}

}  // namespace wac
