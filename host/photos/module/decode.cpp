#include "host/photos/module/decode.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string_view>
#include <vips/vips8>

#include "host/core/error.h"
#include "host/photos/module/jpeg_damage.h"

namespace wac {
namespace {

using vips::VImage;
using MappedPhoto = std::unique_ptr<GMappedFile, decltype(&g_mapped_file_unref)>;
using GlibMemory = std::unique_ptr<void, decltype(&g_free)>;

constexpr std::int64_t kMostPhotoPixels = 250'000'000;
// A photo is scaled before it is cropped, so a thin strip would grow without bound.
constexpr std::int64_t kMostElongation = 100;

std::once_flag vips_started;
std::shared_mutex vips_error_mutex;

void start_vips() {
  if (VIPS_INIT("wac") != 0) throw Failure("libvips: {}", vips_error_buffer());
  vips_block_untrusted_set(TRUE);
  // Photos are read once each, and side by side.
  vips_cache_set_max(0);
  vips_concurrency_set(1);
  g_log_set_handler(
      "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {}, nullptr);
}

// The message has lines of the form "where: why".
std::string_view first_reason(std::string_view message) {
  const std::size_t colon = message.find(": ");
  if (colon != std::string_view::npos) message.remove_prefix(colon + 2);
  return message.empty() ? "decoding failed" : message.substr(0, message.find('\n'));
}

// libvips keeps one error message for all threads, so failed work is repeated alone to learn why.
template <class Work>
auto run_in_vips(const Work& work) {
  std::call_once(vips_started, start_vips);
  try {
    const std::shared_lock together(vips_error_mutex);
    return work();
  } catch (const vips::VError&) {
    const std::unique_lock alone(vips_error_mutex);
    vips_error_clear();
    try {
      return work();
    } catch (const vips::VError& error) {
      throw InputError("damaged, or not in a supported format ({})", first_reason(error.what()));
    }
  }
}

void check_photo_size(const VImage& header) {
  const std::int64_t shorter = std::min(header.width(), header.height());
  const std::int64_t longer = std::max(header.width(), header.height());
  if (shorter * longer > kMostPhotoPixels) {
    throw InputError("{} x {} pixels is over the limit of {} million", header.width(),
                     header.height(), kMostPhotoPixels / 1'000'000);
  }
  if (longer > kMostElongation * shorter) {
    throw InputError("{} x {} pixels is more elongated than {} to 1", header.width(),
                     header.height(), kMostElongation);
  }
}

// Given a file instead of its bytes, libvips spends longer on trying formats than on a small photo.
MappedPhoto map_photo(const std::string& path) {
  g_autoptr(GError) error = nullptr;
  MappedPhoto file(g_mapped_file_new(path.c_str(), FALSE, &error), g_mapped_file_unref);
  if (!file) throw InputError("{}", error->message);
  if (g_mapped_file_get_length(file.get()) == 0) throw InputError("the file is empty");
  return file;
}

std::string_view bytes_of(const MappedPhoto& file) {
  return {g_mapped_file_get_contents(file.get()), g_mapped_file_get_length(file.get())};
}

// The image reads from `bytes` when its pixels are asked for.
VImage centre_of_photo(std::string_view bytes, int width, int height, const std::string& fail_on) {
  const std::string options = "access=sequential,fail_on=" + fail_on;
  const auto source = vips::VSource::new_from_memory(bytes.data(), bytes.size());
  VImage image = VImage::new_from_source(source, options.c_str());
  check_photo_size(image);
  if (image.width() != width || image.height() != height ||
      vips_image_get_orientation(image.get_image()) != 1) {
    image = VImage::thumbnail_source(source, width,
                                     VImage::option()
                                         ->set("height", height)
                                         ->set("crop", VIPS_INTERESTING_CENTRE)
                                         ->set("option_string", options.c_str()));
  }
  if (image.interpretation() != VIPS_INTERPRETATION_sRGB) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  if (image.has_alpha()) image = image.flatten(VImage::option()->set("background", 255.0));
  if (image.bands() != 3 || image.format() != VIPS_FORMAT_UCHAR) {
    throw InputError("its channels cannot be turned into red, green and blue");
  }
  return image;
}

// libjpeg only warns of lost pixels, just as it does of harmless quirks, and libvips does not tell
// which it was. So a JPEG that draws a warning gets a second look.
template <class Use>
auto use_centre(const std::string& path, int width, int height, const Use& use) {
  const MappedPhoto file = map_photo(path);
  const std::string_view bytes = bytes_of(file);
  return run_in_vips([&] {
    if (!bytes.starts_with("\xff\xd8")) return use(centre_of_photo(bytes, width, height, "error"));
    try {
      return use(centre_of_photo(bytes, width, height, "warning"));
    } catch (const vips::VError&) {
      const VImage image = centre_of_photo(bytes, width, height, "none");
      require_whole_jpeg(bytes);
      return use(image);
    }
  });
}

}  // namespace

void check_photo_header(const std::string& path) {
  const MappedPhoto file = map_photo(path);
  const std::string_view bytes = bytes_of(file);
  run_in_vips([&] {
    check_photo_size(
        VImage::new_from_source(vips::VSource::new_from_memory(bytes.data(), bytes.size()), ""));
  });
}

std::vector<std::uint8_t> decode_photo(const std::string& path, int width, int height) {
  return use_centre(path, width, height, [&](const VImage& image) {
    // Unlike write_to_memory, a region is computed on this thread.
    const auto region = vips::VRegion::new_from_image(image);
    std::size_t size = 0;
    const GlibMemory rgb(vips_region_fetch(region.get_region(), 0, 0, width, height, &size),
                         g_free);
    if (!rgb) throw vips::VError();
    const auto* bytes = static_cast<const std::uint8_t*>(rgb.get());
    return std::vector(bytes, bytes + size);
  });
}

std::string encode_thumbnail(const std::string& path, int side) {
  return use_centre(path, side, side, [&](const VImage& image) {
    void* bytes = nullptr;
    std::size_t size = 0;
    image.write_to_buffer(".jpg", &bytes, &size, VImage::option()->set("strip", true));
    const GlibMemory jpeg(bytes, g_free);
    return std::string(static_cast<const char*>(jpeg.get()), size);
  });
}

}  // namespace wac
