#pragma once

#include <variant>

#include "host/device/buffer.h"

namespace wac {

// L, where L L' is a covariance plus a ridge, on a device. Its methods take and give a vector per
// row. The scatter is as in Moments.
class Whitening {
 public:
  Whitening(Backend& backend, const Matrix& scatter, double images, double ridge, bool is_double);

  Matrix whiten(const Matrix& images) const;             // L^-1 x
  Matrix unwhiten_weights(const Matrix& weights) const;  // L^-T w, which scores x as w does L^-1 x
  void whiten_up_to_scale(View<float> images) const;     // on the device

 private:
  template <class Real>
  void solve(const Buffer<Real>& factor, Transpose transpose, View<Real> rows) const;
  Matrix solved(const Matrix& rows, Transpose transpose) const;

  Backend& backend_;
  std::variant<Buffer<float>, Buffer<double>>
      factor_;  // of the covariance over its mean eigenvalue
  double scale_;
};

}  // namespace wac
