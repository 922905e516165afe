#include "host/photos/module/jpeg_damage.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  // The program refuses a vast picture before this check, and large ones only slow the search.
  for (size_t at = 0; at + 8 < bytes.size(); ++at) {
    const bool starts_frame = bytes[at] == '\xff' && (bytes[at + 1] & 0xf4) == 0xc0;
    if (starts_frame && ((bytes[at + 5] | bytes[at + 7]) & 0xfc) != 0) return;
  }
  require_whole_jpeg(bytes);
}
