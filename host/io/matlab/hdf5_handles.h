#pragma once

#include <hdf5.h>

#include "host/core/error.h"
#include "host/io/array_file.h"
#include "host/io/matlab/library_lock.h"

namespace wac {

// Passes a result through, or throws the innermost reason that HDF5 gives for a failure.
template <class Result>
Result hdf5_checked(Result result, const std::string& name) {
  if (result >= 0) return result;
  std::string reason;
  const auto keep_last = [](unsigned, const H5E_error2_t* error, void* text) {
    if (error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep_last, &reason);
  throw InputError("{} cannot be read as HDF5: {}", name, reason);
}

// Holds the library for this thread, and stops it printing errors, which is set per thread.
inline auto enter_hdf5() {
  auto lock = lock_hdf5();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

class Handle {
 public:
  Handle(hid_t id, const std::string& name) : id_(hdf5_checked(id, name)) {}
  Handle(const Handle&) = delete;
  ~Handle() {
    const auto lock = lock_hdf5();
    H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

// Keeps its file open.
struct Dataset {
  Dataset(hid_t file, const Location& location)
      : name(location.text()),
        id(H5Dopen2(file, location.name.c_str(), H5P_DEFAULT), name),
        type(H5Dget_type(id), name),
        space(H5Dget_space(id), name),
        layout(H5Dget_create_plist(id), name) {}

  std::vector<Index> shape() const {
    if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
    hsize_t extents[H5S_MAX_RANK];
    const int rank = hdf5_checked(H5Sget_simple_extent_dims(space, extents, nullptr), name);
    return {extents, extents + rank};
  }

  std::string name;
  Handle id;
  Handle type;
  Handle space;
  Handle layout;
};

}  // namespace wac
