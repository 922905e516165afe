// The readers of MATLAB and HDF5 files are a module that is opened on first use: their libraries
// bring in over thirty others, which would slow every start and swell every bundle.
#pragma once

#include <string>

namespace wac {

class ArrayFile;

inline constexpr const char* kMatlabModule = "libwac_matlab.so";

// The caller owns the result.
using ArrayFileOpener = ArrayFile*(const std::string& path);

extern "C" {
[[gnu::visibility("default")]] ArrayFileOpener wac_open_matlab;
[[gnu::visibility("default")]] ArrayFileOpener wac_open_matlab73;
[[gnu::visibility("default")]] ArrayFileOpener wac_open_hdf5;
}

}  // namespace wac
