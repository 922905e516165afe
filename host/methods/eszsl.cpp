// ESZSL (Romera-Paredes and Torr, 2015): V = (X'X + gamma I)^-1 X'Y S (S'S + lambda I)^-1.
// A class s is scored by V s, and s'(S'S + lambda I)^-1 S' equals the kernel's s'S'(SS' + lambda
// I)^-1.
#include "host/methods/method.h"
#include "host/methods/ridge.h"

namespace wac {
namespace {

Matrix write_eszsl(TrainingSet& set, const Options& options, const Learnt& learnt,
                   const ClassViews& classes) {
  return set.mixtures(options, classes) *
         learnt.get("indicators", set.classes.size(), set.images.map().cols());
}

Fit fit_eszsl(TrainingSet& set, const Options& options) {
  const Learnt learnt{{"indicators", class_indicators(set, options)}};
  return {learnt, write_eszsl(set, options, learnt, set.classes)};
}

}  // namespace

Method eszsl_method() {
  const std::vector<double> decades{1e-3, 1e-2, 0.1, 1, 10, 100, 1000};
  return {.name = "eszsl",
          .summary = "Baseline: ridge regression on both sides, in closed form",
          .usual = {{"class_centring", "false"}, {"regression_ridge", "1"}},
          .grid = {{"image_ridge", decades}, {"regression_ridge", decades}},
          .steps = {.moments = true},
          .fit = fit_eszsl,
          .write = write_eszsl};
}

}  // namespace wac
