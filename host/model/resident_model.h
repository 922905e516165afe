#pragma once

#include <unistd.h>

#include <mutex>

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

  // Calls work(predictor), which is to score so many images.
  template <class Work>
  auto predict(const RuntimeOptions& options, Index images, bool is_joint, Work work) {
    const std::lock_guard lock(mutex_);
    const ThreadLimit threads(options.threads);
    // A GPU does not survive a fork.
    if (!device_ || options != opened_with_ || getpid() != opened_by_) {
      predictor_.reset();
      device_.emplace(options);
      opened_with_ = options;
      opened_by_ = getpid();
    }
    const Context context =
        device_->context(monitor_).for_work(scoring_work(model_, images, is_joint));
    if (!predictor_ || &context.backend != predicts_on_) predictor_.emplace(context, model_);
    predicts_on_ = &context.backend;
    return work(*predictor_);
  }

 private:
  Model model_;
  Monitor& monitor_;
  std::mutex mutex_;
  RuntimeOptions opened_with_;
  pid_t opened_by_ = 0;
  std::optional<RequestedDevice> device_;
  const Backend* predicts_on_ = nullptr;
  std::optional<Predictor> predictor_;
};

}  // namespace wac
