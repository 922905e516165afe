#pragma once

#include "host/descriptions/class_encoder.h"

namespace wac {

struct Influence {
  std::string name;
  double weight;
};

// What most shaped a written classifier, strongest first.
struct Explanation {
  // Its description as a mixture of the seen classes' descriptions.
  std::vector<Influence> seen_classes;
  // Each word's (or feature's) share of the agreement between the description and that mixture.
  std::vector<Influence> words;
};

// `mixtures` has a row per class of `vectors`.
std::vector<Explanation> explain(const ClassEncoder& encoder, const ClassVectors& vectors,
                                 const Matrix& mixtures,
                                 const std::vector<std::string>& class_names);

}  // namespace wac
