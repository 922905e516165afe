#include "host/photos/module/decode.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string_view>
#include <vips/vips8>

#include "host/core/error.h"
#include "host/photos/module/heic.h"
#include "host/photos/module/jpeg_damage.h"
#include "host/photos/module/resample.h"

namespace wac {
namespace {

using vips::VImage;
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

template <class Header>
void check_photo_size(const Header& header) {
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

bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xff\xd8"); }

VImage as_rgb(VImage image) {
  if (image.interpretation() != VIPS_INTERPRETATION_sRGB) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  if (image.has_alpha()) image = image.flatten(VImage::option()->set("background", 255.0));
  if (image.bands() != 3 || image.format() != VIPS_FORMAT_UCHAR) {
    throw InputError("its channels cannot be turned into red, green and blue");
  }
  return image;
}

// Its images read from the bytes when their pixels are asked for.
struct PhotoSource {
  std::string_view bytes;
  std::string options;
  vips::VSource source = vips::VSource::new_from_memory(bytes.data(), bytes.size());

  VImage load(const std::string& more_options = "") const {
    if (is_heic(bytes)) {
      const HeicPhoto photo(bytes);
      check_photo_size(photo);
      return photo.decode();
    }
    VImage image = VImage::new_from_source(source, (options + more_options).c_str());
    check_photo_size(image);
    return image;
  }
};

VImage centre_of_photo(const PhotoSource& photo, int width, int height) {
  const VImage image = photo.load();
  if (image.width() == width && image.height() == height &&
      vips_image_get_orientation(image.get_image()) == 1) {
    return as_rgb(image);
  }
  auto* options = VImage::option()->set("height", height)->set("crop", VIPS_INTERESTING_CENTRE);
  if (is_heic(photo.bytes)) return as_rgb(image.thumbnail_image(width, options));
  options->set("option_string", photo.options.c_str());
  return as_rgb(VImage::thumbnail_source(photo.source, width, options));
}

// Unlike write_to_memory, a region is computed on this thread.
std::vector<std::uint8_t> pixels_of(const VImage& image) {
  const auto region = vips::VRegion::new_from_image(image);
  std::size_t size = 0;
  const GlibMemory rgb(
      vips_region_fetch(region.get_region(), 0, 0, image.width(), image.height(), &size), g_free);
  if (!rgb) throw vips::VError();
  const auto* bytes = static_cast<const std::uint8_t*>(rgb.get());
  return {bytes, bytes + size};
}

// It is resized as it is stored, which takes one pass, and turned upright when it is small.
std::vector<std::uint8_t> resized_centre(const PhotoSource& photo, int width, int height,
                                         Resizing resizing, bool is_exact) {
  const VImage whole = photo.load();
  const int orientation = vips_image_get_orientation(whole.get_image());
  if (vips_image_get_orientation_swap(whole.get_image()) != 0) {
    std::swap(width, height);
    std::swap(resizing.width, resizing.height);
  }
  const auto [resized_width, resized_height] = resizing.size_of(whole.width(), whole.height());
  const int room = std::min(whole.width() / resized_width, whole.height() / resized_height);
  const int shrink =
      is_jpeg(photo.bytes) && !is_exact
          ? std::bit_floor<unsigned>(std::clamp(room / kLeastOversampling, 1, kMostJpegShrink))
          : 1;
  const VImage image = as_rgb(shrink > 1 ? photo.load(fmt::format(",shrink={}", shrink)) : whole);
  // The odd pixel of a margin is at the upright photo's right or bottom.
  const auto axis = [&](int pixels, double extent, int resized, int count,
                        std::array<int, 4> flips) {
    const int is_flipped = std::ranges::count(flips, orientation);
    return Axis{pixels, extent / shrink, resized, (resized - count + is_flipped) / 2, count};
  };
  const auto region = vips::VRegion::new_from_image(image);
  std::vector<std::uint8_t> rgb = resample(
      [&](int y) {
        if (y % kStripRows == 0) region.prepare(0, y, image.width(), kStripRows);
        return region.addr(0, y);
      },
      axis(image.width(), whole.width(), resized_width, width, {2, 3, 7, 8}),
      axis(image.height(), whole.height(), resized_height, height, {3, 4, 6, 7}), resizing.filter);
  if (orientation == 1) return rgb;
  VImage stored =
      VImage::new_from_memory(rgb.data(), rgb.size(), width, height, 3, VIPS_FORMAT_UCHAR);
  stored.set(VIPS_META_ORIENTATION, orientation);
  return pixels_of(stored.autorot());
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
    } catch (const vips::VError&) {
      failing_on("none").load();  // for the limits on its size
      require_whole_jpeg(bytes);
      return use(failing_on("none"));
    }
  });
}

}  // namespace

void check_photo_header(const std::string& path) {
  const MappedPhoto file = map_photo(path);
  if (is_heic(bytes_of(file))) return check_photo_size(HeicPhoto(bytes_of(file)));
  run_in_vips([&] { PhotoSource{bytes_of(file)}.load(); });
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
    const VImage image = centre_of_photo(photo, side, side);
    void* bytes = nullptr;
    std::size_t size = 0;
    image.write_to_buffer(".jpg", &bytes, &size, VImage::option()->set("strip", true));
    const GlibMemory jpeg(bytes, g_free);
    return std::string(static_cast<const char*>(jpeg.get()), size);
  });
}

}  // namespace wac
