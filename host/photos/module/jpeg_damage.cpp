#include "host/photos/module/jpeg_damage.h"

#include <algorithm>
#include <csetjmp>
#include <cstdio>

// These need <cstdio> first, and this order.
#include <jpeglib.h>
// clang-format off
#include <jerror.h>
// clang-format on

#include "host/core/error.h"

namespace wac {
namespace {

struct JpegErrors : jpeg_error_mgr {
  std::jmp_buf exit;
  bool ended_early = false;
};

[[noreturn]] void leave_jpeg(j_common_ptr jpeg) {
  std::longjmp(static_cast<JpegErrors*>(jpeg->err)->exit, 1);
}

void judge_jpeg_warning(j_common_ptr jpeg, int /*level*/) {
  const int code = jpeg->err->msg_code;
  if (code == JWRN_JPEG_EOF) static_cast<JpegErrors*>(jpeg->err)->ended_early = true;
  if (code == JWRN_HIT_MARKER || code == JWRN_MUST_RESYNC || code == JWRN_HUFF_BAD_CODE)
    leave_jpeg(jpeg);
}

// A progressive file that is cut between two scans draws no other warning.
bool has_every_scan(const jpeg_decompress_struct& jpeg) {
  if (jpeg.progressive_mode == 0) return true;
  return std::all_of(jpeg.coef_bits, jpeg.coef_bits + jpeg.num_components,
                     [](const auto& bits) { return std::ranges::count(bits, 0) == DCTSIZE2; });
}

bool decodes_whole(jpeg_decompress_struct& jpeg, JpegErrors& errors, std::string_view bytes) {
  if (setjmp(errors.exit) != 0) return false;
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&jpeg, TRUE);
  jpeg.scale_denom = DCTSIZE;
  jpeg_start_decompress(&jpeg);
  JSAMPARRAY line = jpeg.mem->alloc_sarray(reinterpret_cast<j_common_ptr>(&jpeg), JPOOL_IMAGE,
                                           jpeg.output_width * jpeg.output_components, 1);
  while (jpeg.output_scanline < jpeg.output_height) jpeg_read_scanlines(&jpeg, line, 1);
  return !errors.ended_early || has_every_scan(jpeg);
}

}  // namespace

void require_whole_jpeg(std::string_view bytes) {
  JpegErrors errors{};
  jpeg_decompress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = leave_jpeg;
  errors.emit_message = judge_jpeg_warning;
  const bool is_whole = decodes_whole(jpeg, errors, bytes);
  jpeg_destroy_decompress(&jpeg);
  if (!is_whole) throw InputError("damaged: part of the picture is missing");
}

}  // namespace wac
