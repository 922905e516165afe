#pragma once

#include <cstdint>

#include "host/io/byte_source.h"

namespace wac {

// The CRC-32 that zip archives use, computed on all threads.
std::uint32_t checksum_of(const ByteSource& bytes);

}  // namespace wac
