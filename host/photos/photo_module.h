// The boundary between the program and libwac_photos.so, which holds all that needs libvips or
// ONNX Runtime. Faults in a photo or an encoder cross it as InputErrors.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/view.h"

namespace wac {

// A batch of RGB images. In what a network declares, a size it leaves open is 0.
struct ImageBatchShape {
  Index images = 0;
  Index height = 0;
  Index width = 0;
  bool has_channels_last = false;
};

class Network {
 public:
  virtual ~Network() = default;

  virtual ImageBatchShape input_shape() const = 0;
  // Empty if the file has no such key.
  virtual std::string metadata(const char* key) const = 0;
  // A vector per image, one after another. It runs on the calling thread; several may call it.
  virtual std::vector<float> run(std::vector<float>& pixels, const ImageBatchShape& shape) = 0;
};

struct PhotoModule {
  const char* interface_version;
  std::unique_ptr<Network> (*load_network)(const std::string& path);
  // The upright centre of a photo, scaled to this size: rows of 8-bit R, G, B. The message of an
  // InputError gives only the reason. Several threads may call these three.
  std::vector<std::uint8_t> (*decode_photo)(const std::string& path, int width, int height);
  std::string (*thumbnail_jpeg)(const std::string& path, int side);
  void (*check_header)(const std::string& path);
};

// Loads the module on first use, or throws a Failure that says what is missing.
const PhotoModule& photo_module();

}  // namespace wac
