#pragma once

#include "host/descriptions/class_encoder.h"

namespace wac {

struct ClassKernelOptions {
  enum class Shape { kLinear, kCosine, kRbf, kExponential, kPrecomputed };

  std::optional<Shape> shape;
  double bandwidth = 1;
  bool centring = true;
  double ridge = 0;
  std::map<std::string_view, double> weights = usual_weights();  // by the name of a kind

  auto operator<=>(const ClassKernelOptions&) const = default;  // NOLINT(modernize-use-nullptr)
  void declare(Keys& keys);

 private:
  static std::map<std::string_view, double> usual_weights();
};

// The kernel g between descriptions: a weighted mean over their kinds, each with its bandwidth and
// centring fitted on the seen classes. A precomputed one is used exactly as given. In a kind that
// a class lacks, it is unlike every other class.
class ClassKernel {
 public:
  ClassKernel(const ClassViews& seen, const ClassKernelOptions& options);

  // G, with class_ridge on its diagonal.
  const Matrix& gram() const { return gram_; }
  // g(t), a row per class.
  Matrix to_seen(const ClassViews& classes) const;
  double scale() const { return std::max(gram_.diagonal().mean(), 1e-30); }

 private:
  struct Term {
    ClassKernelOptions::Shape shape;
    double weight;
    Vector seen_squared_lengths;
    Vector seen_is_described;
    double gamma = 1;
    // Centring moves the origin to the seen classes' mean, and scales their mean squared length
    // to 1.
    Vector means;
    double factor = 1;

    // Both work in place: from products to the kernel's values, and from those to centred ones.
    void compare(const ClassViews::ByKind& classes, Matrix& values) const;
    void centre(const ClassViews::ByKind& classes, Matrix& values) const;
  };

  std::vector<Term> terms_;
  Matrix gram_;
};

// Kernel ridge regression, with a ridge per seen class that is relative to G's diagonal.
class ClassRegression {
 public:
  ClassRegression(const ClassKernel& kernel, const Vector& ridges);

  // rows (G + ridges)^-1. Rows of g(t) become mixtures of the seen classes.
  Matrix of(Matrix rows) const;

 private:
  Matrix factor_;  // Cholesky's; or the inverse itself, where there is none
  bool is_inverse_;
};

}  // namespace wac
