#pragma once

#include <H5Cpp.h>

#include <mutex>

#include "host/core/error.h"
#include "host/io/array_file.h"

namespace wac {

// HDF5, which matio also calls, is not safe for threads in every build.
inline std::recursive_mutex hdf5_mutex;
// The innermost cause of the last failure. HDF5's exceptions only name the call that failed.
inline std::string hdf5_reason;

// Runs `action` with the library held for this thread. Its failures become InputErrors on `name`.
template <class Action>
auto in_hdf5(const std::string& name, Action action) {
  const std::lock_guard lock(hdf5_mutex);
  H5E_auto2_t keep_reason = [](hid_t stack, void*) {
    const auto keep = [](unsigned, const H5E_error2_t* error, void*) {
      if (error->desc != nullptr) hdf5_reason = error->desc;
      return 0;
    };
    return H5Ewalk2(stack, H5E_WALK_DOWNWARD, keep, nullptr);
  };
  H5::Exception::setAutoPrint(keep_reason, nullptr);
  try {
    return action();
  } catch (const H5::Exception&) {
    throw InputError("{} cannot be read as HDF5: {}", name, hdf5_reason);
  }
}

// These are called within in_hdf5(). A dataset keeps its file open.
inline H5::DataSet open_dataset(const Location& location) {
  return H5::H5File(location.path, H5F_ACC_RDONLY).openDataSet(location.name);
}
// Of numbers, read on demand.
SharedRows hdf5_rows(const H5::DataSet& dataset, const ArrayEntry& entry, const std::string& name);

}  // namespace wac
