// Ownership and errors for libvips's C interface, the only one that its ready-made build has.
#pragma once

#include <vips/vips.h>

#include <cstdint>
#include <memory>

namespace wac {

using Picture = std::shared_ptr<VipsImage>;

// Its reason is in vips_error_buffer().
struct VipsFault {};

template <class Object>
std::shared_ptr<Object> owned(Object* object) {
  if (object == nullptr) throw VipsFault();
  return {object, g_object_unref};
}

// Calls an operation such as vips_crop.
template <class Operation, class Input, class... Arguments>
Picture through(Operation operation, const std::shared_ptr<Input>& input, Arguments... arguments) {
  VipsImage* output = nullptr;
  if (operation(input.get(), &output, arguments..., nullptr) != 0) throw VipsFault();
  return owned(output);
}

// It reads from `bytes`, which must outlive it.
inline Picture picture_over(const std::uint8_t* bytes, int width, int height, int bands) {
  return owned(vips_image_new_from_memory(bytes, std::size_t{1} * width * height * bands, width,
                                          height, bands, VIPS_FORMAT_UCHAR));
}

}  // namespace wac
