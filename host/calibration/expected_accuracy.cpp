#include "host/calibration/expected_accuracy.h"

namespace wac {

Matrix separations_of(const Matrix& kernel, const Matrix& mixtures) {
  const Matrix products = mixtures * kernel.transpose();
  return ((-2 * products).colwise() + products.diagonal()).rowwise() +
         products.diagonal().transpose();
}

std::optional<Range> fit_sharpness(const std::vector<Survey>&) { return std::nullopt; }

Range expected_accuracy(const Matrix&, Range sharpness) { return sharpness; }

}  // namespace wac
