#include "host/core/module.h"

#include <dlfcn.h>

#include <map>
#include <string_view>

#include "host/core/error.h"

namespace wac {
namespace {

constexpr std::string_view kNotFound = ": cannot open shared object file";

// The loader's reason, in terms that say what to do.
std::string explain_loading(const std::string& library, const std::string& reason) {
  const std::map<std::string, const char*> parts{{"libwac_ceres.so", "Twin Gaussian Processes"},
                                                 {"libwac_matlab.so", "MATLAB and HDF5 files"},
                                                 {"libwac_mpi.so", "MPI"},
                                                 {"libwac_onnx.so", "ONNX export"},
                                                 {"libwac_photos.so", "photos and encoders"}};
  const std::string absent = reason.substr(0, reason.find(kNotFound));
  if (absent == library && parts.contains(library)) {
    return fmt::format(
        "this wac was built without {}; `tools/run --version` installs and builds every part",
        parts.at(library));
  }
  if (library != "libwac_cuda.so" || absent == reason) return reason;
  if (absent == library) return "this wac was built without CUDA, which needs nvcc on the PATH";
  return fmt::format("{} is missing; install wac's wheel with the extra [cuda]", absent);
}

}  // namespace

void* module_symbol(const std::string& library, const char* symbol) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = handle == nullptr ? nullptr : dlsym(handle, symbol);
  if (address == nullptr) throw Failure("{}", explain_loading(library, dlerror()));
  return address;
}

}  // namespace wac
