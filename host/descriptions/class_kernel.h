#pragma once

#include "host/descriptions/class_encoder.h"

namespace wac {

// The kernel g between descriptions, with its bandwidth and centring fitted on the seen classes.
// A precomputed one is used exactly as given.
class ClassKernel {
 public:
  ClassKernel(const ClassViews& seen, const Settings& settings);

  // G, with class_ridge on its diagonal.
  const Matrix& gram() const { return gram_; }
  // g(t), a row per class.
  Matrix to_seen(const ClassViews& classes) const;

  // Kernel ridge regression: each class as a mixture of the seen ones, g(t)' (G + ridge)^-1.
  // The ridge is relative to G's diagonal.
  Matrix mixtures(const ClassViews& classes, double ridge) const;

  // The settings that the kernel depends on.
  static std::string fingerprint(const Settings& settings);

 private:
  // Moves the origin to the seen classes' mean, and scales their mean squared length to 1.
  struct Centring {
    Vector means;
    double factor = 1;

    static Centring fit(const Matrix& gram);
    Matrix apply(Matrix values) const;
  };

  Matrix uncentred(const ClassViews& classes) const;

  std::string kind_;
  Vector seen_squared_lengths_;
  double gamma_ = 1;
  double colour_weight_ = 0;
  Centring centring_;
  Centring colour_centring_;
  Matrix gram_;
};

}  // namespace wac
