#pragma once

#include <any>
#include <map>

#include "host/descriptions/class_kernel.h"
#include "host/images/image_space.h"

namespace wac {

// How the solvers fared.
struct Diagnostics {
  struct Transfer {
    std::string name;
    TransferSummary summary;
  };
  std::vector<Transfer> transfers;
  std::vector<QpOutcome> svms;         // per seen class
  std::vector<QpOutcome> adjustments;  // per class of the last write
};

// What a method learns from: the seen classes' images and descriptions. It remembers every costly
// result, so that the settings tried on one fold share factorizations, SVMs and warm starts.
struct Lesson {
  Workplace place;
  ImageSpace& images;  // when writing for a saved model, only the basis images, unlabelled
  ClassViews seen;
  Grid open;  // what a method that validates itself may tune
  std::uint64_t seed = 0;

  Diagnostics diagnostics;
  Matrix last_classifiers;  // G Psi of the last transfer, from which the next one starts
  std::map<std::string, std::any> memory;

  // Calls `make` only the first time that it sees `key`.
  template <class Make>
  const auto& remember(const std::string& key, Make make) {
    using Result = decltype(make());
    if (!memory.contains(key)) memory[key] = make();
    return std::any_cast<const Result&>(memory[key]);
  }

  const ClassKernel& class_kernel(const Settings& settings) {
    return remember("kernel " + ClassKernel::fingerprint(settings),
                    [&] { return ClassKernel(seen, settings); });
  }
  const Moments& moments() {
    return remember("moments", [&] { return images.moments(seen.size()); });
  }
};

}  // namespace wac
