// The interface of libwac_ceres.so. Ceres loads SuiteSparse and a second BLAS, so it is a module
// that only the methods with a Twin Gaussian Process pay for.
#pragma once

#include <functional>
#include <span>
#include <string>

namespace wac {

// Returns false where the function is undefined. `gradient` may be null.
using SmoothFunction = std::function<bool(const double* point, double* value, double* gradient)>;

// wac_minimize: moves `point` to a local minimum by L-BFGS. `failure` gets Ceres's reason if it
// stopped short of one.
using Minimize = void(const SmoothFunction& function, std::span<double> point,
                      std::string& failure);

}  // namespace wac
