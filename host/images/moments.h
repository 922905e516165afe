#pragma once

#include "host/device/context.h"
#include "host/images/images.h"
#include "host/solvers/image_rows.h"

namespace wac {

// All that the closed-form methods need of the images' rows x, without their final 1.
struct Moments {
  Vector counts;  // per class
  Matrix sums;    // per class
  // The sum of (x - its class's mean) (x - its class's mean)'. With fewer columns than rows, it is
  // only the square blocks of that width on the diagonal, one above another.
  Matrix scatter;
  double images;  // in the scatter, which may remember classes that are gone

  Matrix means() const { return counts.cwiseMax(1).cwiseInverse().asDiagonal() * sums; }
  Matrix second() const { return scatter + sums.transpose() * means(); }
  // Other images of the same classes.
  void add(const Moments& other);
  void add(Matrix rows, const Labels& labels);
  Moments without(Moments part) const;
};

template <class T>
View<T> square_at(View<T> scatter, Index first, Index size) {
  return scatter.row_range(first, size).col_range(0, size);
}
double trace_of(const Matrix& scatter);
// The width of the blocks for rows of `cols` numbers, if `wanted` does not say.
Index scatter_block(Index cols, std::optional<Index> wanted);

// In one pass over this rank's share of the images, which `labels` covers for all ranks.
template <class Real>
Moments find_moments(const Context& context, ImageRows<Real>& images, const Labels& labels,
                     Index classes, Index block);

}  // namespace wac
