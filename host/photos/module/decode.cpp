#include "host/photos/module/decode.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string_view>

#include "host/core/error.h"
#include "host/photos/module/heic.h"
#include "host/photos/module/jpeg_damage.h"
#include "host/photos/module/picture.h"
#include "host/photos/module/resample.h"

namespace wac {
namespace {

using MappedPhoto = std::unique_ptr<GMappedFile, decltype(&g_mapped_file_unref)>;
using GlibMemory = std::unique_ptr<void, decltype(&g_free)>;

constexpr std::int64_t kMostPhotoPixels = 250'000'000;
// A photo is scaled before it is cropped, so a thin strip would grow without bound.
constexpr std::int64_t kMostElongation = 100;

// A JPEG is shrunk in decoding, which is cheap but coarse, to no less than this many times its size
// after resizing.
constexpr int kLeastOversampling = 3;
constexpr int kMostJpegShrink = 8;
constexpr int kStripRows = 16;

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
  } catch (const VipsFault&) {
    const std::unique_lock alone(vips_error_mutex);
    vips_error_clear();
    try {
      return work();
    } catch (const VipsFault&) {
      throw InputError("damaged, or not in a supported format ({})",
                       first_reason(vips_error_buffer()));
    }
  }
}

void check_photo_size(int width, int height) {
  const std::int64_t shorter = std::min(width, height);
  const std::int64_t longer = std::max(width, height);
  if (shorter * longer > kMostPhotoPixels) {
    throw InputError("{} x {} pixels is over the limit of {} million", width, height,
                     kMostPhotoPixels / 1'000'000);
  }
  if (longer > kMostElongation * shorter) {
    throw InputError("{} x {} pixels is more elongated than {} to 1", width, height,
                     kMostElongation);
  }
}

HeicPhoto open_heic(std::string_view bytes) {
  HeicPhoto photo(bytes);
  check_photo_size(photo.width(), photo.height());
  return photo;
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

bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xff\xd8"); }

Picture as_rgb(Picture image) {
  if (image->Type != VIPS_INTERPRETATION_sRGB) {
    image = through(vips_colourspace, image, VIPS_INTERPRETATION_sRGB);
  }
  if (vips_image_hasalpha(image.get()) != 0) {
    static VipsArrayDouble* const kWhite = vips_array_double_newv(1, 255.0);
    image = through(vips_flatten, image, "background", kWhite);
  }
  if (image->Bands != 3 || image->BandFmt != VIPS_FORMAT_UCHAR) {
    throw InputError("its channels cannot be turned into red, green and blue");
  }
  return image;
}

// Its images read from the bytes when their pixels are asked for.
struct PhotoSource {
  std::string_view bytes;
  std::string options;
  std::shared_ptr<VipsSource> source =
      owned(vips_source_new_from_memory(bytes.data(), bytes.size()));

  Picture load(const std::string& more_options = "") const {
    if (is_heic(bytes)) return open_heic(bytes).decode();
    Picture image =
        owned(vips_image_new_from_source(source.get(), (options + more_options).c_str(), nullptr));
    check_photo_size(image->Xsize, image->Ysize);
    return image;
  }
};

Picture centre_of_photo(const PhotoSource& photo, int width, int height) {
  const Picture image = photo.load();
  if (image->Xsize == width && image->Ysize == height &&
      vips_image_get_orientation(image.get()) == 1) {
    return as_rgb(image);
  }
  const auto thumbnail = [&](auto operation, const auto& input, auto... more) {
    return as_rgb(through(operation, input, width, "height", height, "crop",
                          VIPS_INTERESTING_CENTRE, more...));
  };
  if (is_heic(photo.bytes)) return thumbnail(vips_thumbnail_image, image);
  return thumbnail(vips_thumbnail_source, photo.source, "option_string", photo.options.c_str());
}

// Unlike write_to_memory, a region is computed on this thread.
std::vector<std::uint8_t> pixels_of(const Picture& image) {
  const auto region = owned(vips_region_new(image.get()));
  std::size_t size = 0;
  const GlibMemory rgb(vips_region_fetch(region.get(), 0, 0, image->Xsize, image->Ysize, &size),
                       g_free);
  if (!rgb) throw VipsFault();
  const auto* bytes = static_cast<const std::uint8_t*>(rgb.get());
  return {bytes, bytes + size};
}

// It is resized as it is stored, which takes one pass, and turned upright when it is small.
std::vector<std::uint8_t> resized_centre(const PhotoSource& photo, int width, int height,
                                         Resizing resizing, bool is_exact) {
  const Picture whole = photo.load();
  const int orientation = vips_image_get_orientation(whole.get());
  if (vips_image_get_orientation_swap(whole.get()) != 0) {
    std::swap(width, height);
    std::swap(resizing.width, resizing.height);
  }
  const auto [resized_width, resized_height] = resizing.size_of(whole->Xsize, whole->Ysize);
  const int room = std::min(whole->Xsize / resized_width, whole->Ysize / resized_height);
  const int shrink =
      is_jpeg(photo.bytes) && !is_exact
          ? std::bit_floor<unsigned>(std::clamp(room / kLeastOversampling, 1, kMostJpegShrink))
          : 1;
  const Picture image = as_rgb(shrink > 1 ? photo.load(fmt::format(",shrink={}", shrink)) : whole);
  // The odd pixel of a margin is at the upright photo's right or bottom.
  const auto axis = [&](int pixels, double extent, int resized, int count,
                        std::array<int, 4> flips) {
    const int is_flipped = std::ranges::count(flips, orientation);
    return Axis{pixels, extent / shrink, resized, (resized - count + is_flipped) / 2, count};
  };
  const auto region = owned(vips_region_new(image.get()));
  std::vector<std::uint8_t> rgb = resample(
      [&](int y) {
        const VipsRect strip{0, y, image->Xsize, kStripRows};
        if (y % kStripRows == 0 && vips_region_prepare(region.get(), &strip) != 0)
          throw VipsFault();
        return VIPS_REGION_ADDR(region.get(), 0, y);
      },
      axis(image->Xsize, whole->Xsize, resized_width, width, {2, 3, 7, 8}),
      axis(image->Ysize, whole->Ysize, resized_height, height, {3, 4, 6, 7}), resizing.filter);
  if (orientation == 1) return rgb;
  const Picture stored = picture_over(rgb.data(), width, height, 3);
  vips_image_set_int(stored.get(), VIPS_META_ORIENTATION, orientation);
  return pixels_of(through(vips_autorot, stored));
}

// libjpeg only warns of lost pixels, just as it does of harmless quirks, and libvips does not tell
// which it was. So a JPEG that draws a warning gets a second look.
template <class Use>
auto use_photo(const std::string& path, const Use& use) {
  const MappedPhoto file = map_photo(path);
  const std::string_view bytes = bytes_of(file);
  const auto failing_on = [&](const std::string& level) {
    return PhotoSource{bytes, "access=sequential,fail_on=" + level};
  };
  return run_in_vips([&] {
    if (!is_jpeg(bytes)) return use(failing_on("error"));
    try {
      return use(failing_on("warning"));
    } catch (const VipsFault&) {
      failing_on("none").load();  // for the limits on its size
      require_whole_jpeg(bytes);
      return use(failing_on("none"));
    }
  });
}

}  // namespace

void check_photo_header(const std::string& path) {
  const MappedPhoto file = map_photo(path);
  if (is_heic(bytes_of(file))) {
    open_heic(bytes_of(file));
  } else {
    run_in_vips([&] { PhotoSource{bytes_of(file)}.load(); });
  }
}

std::vector<std::uint8_t> decode_photo(const std::string& path, int width, int height,
                                       const std::optional<Resizing>& resizing, bool is_exact) {
  return use_photo(path, [&](const PhotoSource& photo) {
    return resizing ? resized_centre(photo, width, height, *resizing, is_exact)
                    : pixels_of(centre_of_photo(photo, width, height));
  });
}

std::string encode_thumbnail(const std::string& path, int side) {
  return use_photo(path, [&](const PhotoSource& photo) {
    const Picture image = centre_of_photo(photo, side, side);
    void* bytes = nullptr;
    std::size_t size = 0;
    if (vips_jpegsave_buffer(image.get(), &bytes, &size, "strip", TRUE, nullptr) != 0)
      throw VipsFault();
    const GlibMemory jpeg(bytes, g_free);
    return std::string(static_cast<const char*>(jpeg.get()), size);
  });
}

}  // namespace wac
