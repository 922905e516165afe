#include "host/photos/module/onnx_network.h"

#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "host/core/error.h"
#include "host/photos/module/onnx_runtime.h"

namespace wac {
namespace {

constexpr auto kFloat32 = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
constexpr auto kFloat16 = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16;
constexpr auto kInt32 = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32;

Port port_of(const std::string& name, const Ort::TypeInfo& type) {
  if (type.GetONNXType() != ONNX_TYPE_TENSOR) return {name};
  const auto tensor = type.GetTensorTypeAndShapeInfo();
  Port port{name, tensor.GetShape(),
            tensor.GetElementType() == kFloat32 || tensor.GetElementType() == kFloat16};
  std::ranges::replace(port.shape, -1, 0);
  return port;
}

template <class Element, class Value>
Ort::Value tensor_as(std::span<const Value> values, const TensorShape& shape) {
  auto tensor = Ort::Value::CreateTensor<Element>(Ort::AllocatorWithDefaultOptions(), shape.data(),
                                                  shape.size());
  std::ranges::transform(values, tensor.template GetTensorMutableData<Element>(),
                         [](Value value) { return static_cast<Element>(value); });
  return tensor;
}

Ort::Value tensor_of(const Feed& feed, ONNXTensorElementDataType type) {
  if (const auto* reals = std::get_if<std::span<const float>>(&feed.values)) {
    return type == kFloat16 ? tensor_as<Ort::Float16_t>(*reals, feed.shape)
                            : tensor_as<float>(*reals, feed.shape);
  }
  const auto integers = std::get<std::span<const std::int64_t>>(feed.values);
  return type == kInt32 ? tensor_as<std::int32_t>(integers, feed.shape)
                        : tensor_as<std::int64_t>(integers, feed.shape);
}

template <class Element>
std::vector<float> floats_of(const Ort::Value& tensor) {
  const auto* values = tensor.GetTensorData<Element>();
  return std::vector<float>(values, values + tensor.GetTensorTypeAndShapeInfo().GetElementCount());
}

// ONNX Runtime wraps the cause in places and signatures from its own source.
std::string reason_of(const Ort::Exception& error) {
  std::string_view text = error.what();
  for (const char* cause :
       {"CUDA failure", "CUDNN failure", "Unsupported model IR", " with error: "}) {
    const std::size_t start = text.find(cause);
    if (start == std::string_view::npos) continue;
    text.remove_prefix(start + (*cause == ' ' ? std::strlen(cause) : 0));
    text = text.substr(0, text.find(" ; "));
  }
  return std::string(text.substr(0, text.find_last_not_of(" \n") + 1));
}

Ort::Env silent_environment() {
  load_onnx_runtime();
  Ort::Env environment(ORT_LOGGING_LEVEL_FATAL, "wac");
  environment.DisableTelemetryEvents();
  return environment;
}

Ort::SessionOptions session_options(std::optional<int> gpu) {
  Ort::SessionOptions options;
  // A thread per image beats threads that share an image: they never wait for one another.
  options.SetIntraOpNumThreads(1);
  if (!gpu) return options;
  if (std::ranges::count(Ort::GetAvailableProviders(), "CUDAExecutionProvider") == 0)
    throw Failure(
        "this ONNX Runtime has no CUDA provider; install wac's wheel with the extra [cuda] and "
        "without the package onnxruntime, or name a library in WAC_ONNXRUNTIME_LIBRARY");
  preload_nvidia_wheels();
  Ort::CUDAProviderOptions cuda;
  // TF32 would round the products of float32 weights, which are asked for to be exact.
  cuda.Update({{"device_id", std::to_string(*gpu)},
               {"cudnn_conv_algo_search", "HEURISTIC"},
               {"use_tf32", "0"}});
  options.AppendExecutionProvider_CUDA_V2(*cuda);
  return options;
}

class OnnxNetwork final : public Network {
 public:
  OnnxNetwork(const std::string& path, std::optional<int> gpu)
      : session_(environment_, path.c_str(), session_options(gpu)) {
    for (const std::string& name : session_.GetInputNames())
      inputs.push_back(port_of(name, session_.GetInputTypeInfo(inputs.size())));
    for (const std::string& name : session_.GetOutputNames())
      outputs.push_back(port_of(name, session_.GetOutputTypeInfo(outputs.size())));
    is_on_gpu = gpu.has_value();
  }

  std::string metadata(const char* key) const override {
    const auto value = session_.GetModelMetadata().LookupCustomMetadataMapAllocated(
        key, Ort::AllocatorWithDefaultOptions());
    return value ? value.get() : "";
  }

  Tensor run(const std::vector<Feed>& feeds, const std::string& output) override {
    try {
      const Ort::Value result = evaluate(feeds, output.c_str());
      const auto type = result.GetTensorTypeAndShapeInfo();
      return {type.GetShape(), type.GetElementType() == kFloat16 ? floats_of<Ort::Float16_t>(result)
                                                                 : floats_of<float>(result)};
    } catch (const Ort::Exception& error) {
      throw InputError("{}", reason_of(error));
    }
  }

 private:
  Ort::Value evaluate(const std::vector<Feed>& feeds, const char* output) {
    std::vector<const char*> names;
    std::vector<Ort::Value> values;
    for (const Feed& feed : feeds) {
      const auto type = session_.GetInputTypeInfo(
          std::ranges::find(inputs, feed.name, &Port::name) - inputs.begin());
      names.push_back(feed.name.c_str());
      values.push_back(tensor_of(feed, type.GetTensorTypeAndShapeInfo().GetElementType()));
    }
    // Side by side, each run would hold its own activations in the GPU's memory.
    const auto turn = is_on_gpu ? std::unique_lock(gpu_mutex_) : std::unique_lock<std::mutex>();
    return std::move(
        session_.Run(Ort::RunOptions(), names.data(), values.data(), names.size(), &output, 1)[0]);
  }

  Ort::Env environment_ = silent_environment();
  Ort::Session session_;
  std::mutex gpu_mutex_;
};

}  // namespace

std::unique_ptr<Network> load_onnx_network(const std::string& path, std::optional<int> gpu) {
  try {
    return std::make_unique<OnnxNetwork>(path, gpu);
  } catch (const Ort::Exception& error) {
    if (gpu) throw Failure("{}", reason_of(error));
    throw InputError("{} is not a usable ONNX model: {}", path, reason_of(error));
  }
}

}  // namespace wac
