#include "host/photos/photo_module.h"

#include <cstring>

#include "host/core/error.h"
#include "host/core/module.h"

namespace wac {
namespace {

const PhotoModule& open_photo_module() {
  void* entry = module_symbol("libwac_photos.so", "wac_photo_module");
  const PhotoModule& module = *reinterpret_cast<const PhotoModule* (*)()>(entry)();
  if (std::strcmp(module.interface_version, WAC_PHOTO_INTERFACE_VERSION) != 0) {
    throw Failure("libwac_photos.so comes from another build of wac");
  }
  return module;
}

}  // namespace

const PhotoModule& photo_module() {
  static const PhotoModule& module = open_photo_module();
  return module;
}

}  // namespace wac
