#pragma once

#include <any>
#include <typeindex>

#include "host/images/image_space.h"
#include "host/methods/options.h"

namespace wac {

// Costly results by the options that they depend on, so that the settings tried on one fold share
// factorizations, SVMs and warm starts.
class FitCache {
 public:
  // Calls `make` only the first time that this call site gives this key. Results that are too large
  // to keep side by side are `exclusive`: a new key ends the site's others.
  template <class Key, class Make>
  const auto& get(const Key& key, Make make, bool exclusive = false) {
    using Results = std::map<Key, std::shared_ptr<const decltype(make())>>;
    auto& results =
        std::any_cast<Results&>(sites_.try_emplace(typeid(Make), Results()).first->second);
    if (!results.contains(key)) {
      if (exclusive) results.clear();
      results.emplace(key, new auto(make()));
    }
    return *results.at(key);
  }

  Matrix warm_start;  // G Psi of the last transfer

 private:
  std::map<std::type_index, std::any> sites_;
};

// How the solvers fared.
struct SolverLog {
  struct Transfer {
    std::string name;
    TransferSummary summary;
  };

  std::vector<Transfer> transfers;
  std::vector<QpOutcome> svms;  // per seen class
  // Per class of the last write, if it had such a step.
  std::vector<QpOutcome> adjustments;
  std::vector<std::string> twin_gp_failures;
};

// What a method learns from: the seen classes' images and descriptions.
struct TrainingSet {
  Context context;
  ImageSpace& images;  // for a saved model, it has the map's basis and no other images
  ClassViews classes;
  Vector shots;                    // per class: its photos, with near-copies counted once
  std::optional<Moments> summary;  // of the images, if it is already known
  FitCache cache;
  SolverLog log;

  const Moments& moments() {
    return summary ? *summary
                   : summary.emplace(images.moments(classes.size(), images.map().cols() - 1));
  }

  const ClassKernel& kernel(const ClassKernelOptions& options) {
    return cache.get(options, [&] { return ClassKernel(classes, options); });
  }

  const ClassRegression& regression(const Options& options) {
    const RegressionOptions& own = options.regression;
    return cache.get(
        std::tuple(options.class_kernel, own.class_ridge, own.photo_noise),
        [&] { return ClassRegression(kernel(options.class_kernel), own.ridges(shots)); },
        /*exclusive=*/true);
  }

  // Each of `others` as a mixture of the seen classes.
  Matrix mixtures(const Options& options, const ClassViews& others) {
    return regression(options).of(kernel(options.class_kernel).to_seen(others));
  }
};

}  // namespace wac
