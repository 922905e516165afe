// Finds and loads ONNX Runtime. Linking would tie the module to one release and to the CPU.
#pragma once

namespace wac {

// Takes the library that WAC_ONNXRUNTIME_LIBRARY names, or else that of an onnxruntime-gpu in the
// same Python environment, or else wac's own. Only the first call does anything.
void load_onnx_runtime();

// The CUDA provider does not know where NVIDIA's wheels put the libraries that it needs.
void preload_nvidia_wheels();

}  // namespace wac
