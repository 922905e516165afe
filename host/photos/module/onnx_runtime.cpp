#include "host/photos/module/onnx_runtime.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <onnxruntime_cxx_api.h>

#include <cstdlib>
#include <filesystem>

#include "host/core/error.h"

namespace wac {
namespace {

namespace fs = std::filesystem;

// Empty unless this module is site-packages/wac/lib/libwac_photos.so.
fs::path site_packages() {
  Dl_info module{};
  dladdr(reinterpret_cast<void*>(&site_packages), &module);
  const fs::path package = fs::weakly_canonical(module.dli_fname).parent_path().parent_path();
  return fs::exists(package / "__init__.py") ? package.parent_path() : fs::path();
}

std::vector<fs::path> entries_like(const fs::path& folder, const char* pattern) {
  std::vector<fs::path> entries;
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(folder, absent)) {
    if (fnmatch(pattern, entry.filename().c_str(), FNM_EXTMATCH) == 0) entries.push_back(entry);
  }
  return entries;
}

std::string choose_onnx_runtime() {
  const char* named = std::getenv("WAC_ONNXRUNTIME_LIBRARY");
  if (named != nullptr && *named != 0) return named;
  // The package onnxruntime shares this folder, so the release tells which library is which.
  const fs::path packages = site_packages();
  for (const fs::path& record : entries_like(packages, "onnxruntime_gpu-*.dist-info")) {
    const std::string name = record.stem();
    const std::string release = name.substr(name.find('-') + 1);
    const fs::path library = packages / "onnxruntime/capi" / ("libonnxruntime.so." + release);
    const bool is_recent =
        strverscmp(release.c_str(), fmt::format("1.{}", ORT_API_VERSION).c_str()) >= 0;
    if (is_recent && fs::exists(library)) return library;
  }
  return "libonnxruntime.so.1";
}

void start_onnx_runtime(const std::string& library) {
  // Recent releases report their use to Microsoft unless this is set first.
  setenv("ORT_DISABLE_TELEMETRY", "1", 0);
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = handle == nullptr ? nullptr : dlsym(handle, "OrtGetApiBase");
  if (entry == nullptr) throw Failure("cannot load ONNX Runtime: {}", dlerror());
  const OrtApi* api = reinterpret_cast<const OrtApiBase* (*)()>(entry)()->GetApi(ORT_API_VERSION);
  if (api == nullptr) throw Failure("{} is older than ONNX Runtime 1.{}", library, ORT_API_VERSION);
  Ort::InitApi(api);
}

}  // namespace

void load_onnx_runtime() {
  [[maybe_unused]] static const bool kIsLoaded = (start_onnx_runtime(choose_onnx_runtime()), true);
}

void preload_nvidia_wheels() {
  const fs::path packages = site_packages();
  if (packages.empty()) return;
  // One that fails to load is named by the provider, if it is needed.
  for (const fs::path& wheel : entries_like(packages / "nvidia", "*")) {
    for (const fs::path& library :
         entries_like(wheel / "lib", "lib@(cudart|cublas|cudnn|cufft|curand|nvrtc).so.*")) {
      dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    }
  }
}

}  // namespace wac
