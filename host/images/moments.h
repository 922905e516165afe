#pragma once

#include "host/device/context.h"
#include "host/images/images.h"
#include "host/solvers/image_rows.h"

namespace wac {

// All that the closed-form methods need of the images' rows x, without their final 1.
struct Moments {
  Vector counts;   // per class
  Matrix sums;     // per class
  Matrix scatter;  // the sum of (x - its class's mean) (x - its class's mean)'
  double images;   // in the scatter, which may remember classes that are gone

  Matrix means() const { return counts.cwiseMax(1).cwiseInverse().asDiagonal() * sums; }
  Matrix second() const { return scatter + sums.transpose() * means(); }
  // Of other images of the same classes. A sign of -1 takes images away.
  void add(const Moments& other, int sign = 1);
  void add(Matrix rows, const Labels& labels);
};

// In one pass over this rank's share of the images, which `labels` covers for all ranks.
template <class Real>
Moments find_moments(const Context& context, ImageRows<Real>& images, const Labels& labels,
                     Index classes);

}  // namespace wac
