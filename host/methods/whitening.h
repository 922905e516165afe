#pragma once

#include <variant>

#include "host/device/buffer.h"

namespace wac {

// L, where L L' is a covariance plus a ridge, on a device. Its methods take a vector per row.
// The scatter is as in Moments.
class Whitening {
 public:
  Whitening(Backend& backend, const Matrix& scatter, double images, double ridge, bool is_double);

  // On the host, and in place if wanted: L^-1 x; and L^-T w, which scores x as w does L^-1 x.
  void whiten(In<double> images, View<double> out) const;
  void unwhiten_weights(In<double> weights, View<double> out) const;
  void whiten_up_to_scale(View<float> images) const;  // on the device

 private:
  template <class Real>
  void solve(const Buffer<Real>& factor, Transpose transpose, View<Real> rows) const;
  void solve_for_host(In<double> rows, Transpose transpose, View<double> out) const;

  Backend& backend_;
  std::variant<Buffer<float>, Buffer<double>>
      factor_;  // of the covariance over its mean eigenvalue
  double scale_;
};

}  // namespace wac
