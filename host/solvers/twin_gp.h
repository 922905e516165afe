#pragma once

#include <string>

#include "host/core/matrix.h"

namespace wac {

// Twin Gaussian Process regression (Eq. 4) to outputs with a Gaussian kernel, solved by Ceres:
//
//   minimize  -2 k(c)'u - eta log(1 + ridge - k(c)' (K + ridge I)^-1 k(c))
class TwinGaussianProcess {
 public:
  // `outputs` has a row per training example. `bandwidth` multiplies their mean squared distance.
  TwinGaussianProcess(Matrix outputs, double bandwidth, double ridge);

  struct Prediction {
    Vector output;
    std::string failure;  // why it is no minimum; empty if it is one
  };

  // `weights` is u and `variance` is eta, both from the input's own process.
  Prediction predict(const Vector& weights, double variance, Vector start) const;
  // False where the logarithm is undefined. `gradient` may be null.
  bool evaluate(const Vector& weights, double variance, const double* output, double* value,
                double* gradient) const;

 private:
  Matrix outputs_;
  Vector squared_lengths_;
  double ridge_;
  double gamma_;
  Matrix inverse_gram_;
};

}  // namespace wac
