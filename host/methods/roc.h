#pragma once

#include <vector>

#include "kernels/view.h"

namespace wac {

struct Point {
  double x;
  double y;
};

// One class's ROC, from its positives and a stream of negatives that need not fit in memory.
class RocCounter {
 public:
  explicit RocCounter(std::vector<float> positives);

  void add_negative(float score);
  // A tie counts half. NaN without both positives and negatives.
  double area() const;
  // True against false positive rate, at no more than about 100 points.
  std::vector<Point> curve() const;

 private:
  std::vector<Point> full_curve() const;

  std::vector<float> positives_;  // descending
  // Negatives by how many positives score higher, apart from those that tie with the next one.
  std::vector<Index> between_;
  std::vector<Index> tied_;
  Index negatives_ = 0;
};

// By the trapezoid rule, along rising x.
double area_under(const std::vector<Point>& curve);
std::vector<Point> thinned(const std::vector<Point>& curve);

}  // namespace wac
