// HEIC, the format of iPhones. The libvips in the wheel has no decoder for it.
#pragma once

#include <libheif/heif.h>

#include <memory>
#include <string_view>

#include "host/photos/module/picture.h"

namespace wac {

bool is_heic(std::string_view bytes);

// The primary image, upright. It reads from the bytes, which must outlive it.
class HeicPhoto {
 public:
  explicit HeicPhoto(std::string_view bytes);

  int width() const { return heif_image_handle_get_width(handle_.get()); }
  int height() const { return heif_image_handle_get_height(handle_.get()); }
  Picture decode() const;

 private:
  std::shared_ptr<heif_context> context_;
  std::shared_ptr<heif_image_handle> handle_;
};

}  // namespace wac
