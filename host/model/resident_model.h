#pragma once

#include <mutex>

#include "host/device/open_device.h"
#include "host/device/runtime.h"
#include "host/model/predictor.h"

namespace wac {

// A model that never changes, for programs that classify again and again. It keeps its device and
// its predictor from call to call. Threads may share one, and take turns.
class ResidentModel {
 public:
  // The monitor must outlive it.
  ResidentModel(Model model, Monitor& monitor) : model_(std::move(model)), monitor_(monitor) {
    model_.own_basis();
  }

  const Model& model() const { return model_; }

  // Calls work(predictor).
  template <class Work>
  auto predict(const RuntimeOptions& options, Work work) {
    const std::lock_guard lock(mutex_);
    const ThreadLimit threads(options.threads);
    if (!predictor_ || options != opened_with_) {
      predictor_.reset();
      backend_ = open_device(options.device);
      predictor_.emplace(
          Context{*backend_, monitor_, single_rank(), null_checkpoint(), {options.memory}}, model_);
      opened_with_ = options;
    }
    return work(*predictor_);
  }

 private:
  Model model_;
  Monitor& monitor_;
  std::mutex mutex_;
  RuntimeOptions opened_with_;
  std::unique_ptr<Backend> backend_;
  std::optional<Predictor> predictor_;
};

}  // namespace wac
