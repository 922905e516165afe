#include "host/photos/module/heic.h"

#include <algorithm>
#include <array>

#include "host/core/error.h"

namespace wac {
namespace {

void check_heif(const heif_error& error) {
  if (error.code == heif_error_Ok) return;
  const std::string_view reason = error.message;
  throw InputError("damaged, or not in a supported format ({})",
                   reason.substr(0, reason.find('\n')));
}

}  // namespace

bool is_heic(std::string_view bytes) {
  constexpr std::size_t kBrandBytes = 1024;
  const auto* start = reinterpret_cast<const std::uint8_t*>(bytes.data());
  const int size = static_cast<int>(std::min(bytes.size(), kBrandBytes));
  if (size < 12 || bytes.substr(4, 4) != "ftyp") return false;
  return std::ranges::any_of(std::array{"heic", "heix"}, [&](const char* brand) {
    return bytes.substr(8, 4) == brand || heif_has_compatible_brand(start, size, brand) == 1;
  });
}

HeicPhoto::HeicPhoto(std::string_view bytes) {
  [[maybe_unused]] static const heif_error kStarted = heif_init(nullptr);
  context_.reset(heif_context_alloc(), heif_context_free);
  heif_context_set_max_decoding_threads(context_.get(), 0);
  check_heif(heif_context_read_from_memory_without_copy(context_.get(), bytes.data(), bytes.size(),
                                                        nullptr));
  heif_image_handle* handle = nullptr;
  check_heif(heif_context_get_primary_image_handle(context_.get(), &handle));
  handle_.reset(handle, heif_image_handle_release);
}

Picture HeicPhoto::decode() const {
  const int bands = heif_image_handle_has_alpha_channel(handle_.get()) != 0 ? 4 : 3;
  const std::shared_ptr<heif_decoding_options> options(heif_decoding_options_alloc(),
                                                       heif_decoding_options_free);
  options->convert_hdr_to_8bit = 1;
  heif_image* image = nullptr;
  check_heif(heif_decode_image(
      handle_.get(), &image, heif_colorspace_RGB,
      bands == 4 ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB, options.get()));
  const std::shared_ptr<heif_image> owner(image, heif_image_release);

  int stride = 0;
  const std::uint8_t* rows =
      heif_image_get_plane_readonly(image, heif_channel_interleaved, &stride);
  const int columns = heif_image_get_width(image, heif_channel_interleaved);
  const int row_count = heif_image_get_height(image, heif_channel_interleaved);
  Picture picture = picture_over(rows, stride, row_count, 1);
  picture = through(vips_crop, picture, 0, 0, columns * bands, row_count);
  picture = through(vips_bandfold, picture, "factor", bands);
  picture = through(vips_copy, picture, "interpretation", VIPS_INTERPRETATION_sRGB);
  return owned(vips_image_copy_memory(picture.get()));
}

}  // namespace wac
