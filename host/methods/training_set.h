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
  // Calls `make` only the first time that this call site gives this key.
  template <class Key, class Make>
  const auto& get(const Key& key, Make make) {
    using Results = std::map<Key, decltype(make())>;
    auto& results =
        std::any_cast<Results&>(sites_.try_emplace(typeid(Make), Results()).first->second);
    const auto found = results.find(key);
    return (found != results.end() ? found : results.emplace(key, make()).first)->second;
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
    return summary ? *summary : summary.emplace(images.moments(classes.size()));
  }

  const ClassKernel& kernel(const ClassKernelOptions& options) {
    return cache.get(options, [&] { return ClassKernel(classes, options); });
  }

  // Each of `others` as a mixture of the seen classes. One with few photos is trusted less.
  Matrix mixtures(const Options& options, const ClassViews& others) {
    const ClassKernel& own = kernel(options.class_kernel);
    return own.regress(own.to_seen(others), ridges(options.regression, shots));
  }

  static Vector ridges(const RegressionOptions& options, const Vector& shots) {
    return options.class_ridge + options.photo_noise / shots.array();
  }
};

}  // namespace wac
