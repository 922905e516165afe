// `wac get-encoder` tries each network that it writes on the runtime that will run it. It calls
// this through ctypes, and _encoders/trial.py mirrors the two structs.
#include "host/photos/module/onnx_network.h"

namespace wac {

struct TrialInput {
  const char* name;
  const std::int64_t* shape;
  std::size_t rank;
  const void* values;  // float or int64
  std::size_t count;
  bool is_real;
};

// Valid until the thread's next trial.
struct TrialOutput {
  const float* values;
  std::size_t count;
  const char* error;  // null if it ran
};

extern "C" __attribute__((visibility("default"))) TrialOutput wac_try_network(
    const char* path, const TrialInput* inputs, std::size_t input_count) {
  thread_local std::vector<float> values;
  thread_local std::string error;
  try {
    std::vector<Feed> feeds;
    for (const TrialInput& input : std::span(inputs, input_count)) {
      Feed& feed = feeds.emplace_back(Feed{input.name, {input.shape, input.shape + input.rank}});
      if (input.is_real) {
        feed.values = std::span(static_cast<const float*>(input.values), input.count);
      } else {
        feed.values = std::span(static_cast<const std::int64_t*>(input.values), input.count);
      }
    }
    const auto network = load_onnx_network(path, std::nullopt);
    values = network->run(feeds, network->outputs.front().name).values;
    return {values.data(), values.size(), nullptr};
  } catch (const std::exception& failure) {
    error = failure.what();
    return {nullptr, 0, error.c_str()};
  }
}

}  // namespace wac
