#include "host/io/checksum.h"

#include <zlib.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "host/core/parallel.h"
#include "host/core/vectorize.h"

namespace wac {
namespace {

// As zlib's crc32, but three times as fast, and it overwrites the words. CRC-32's polynomial
// divides (x^300 + x^155 + x^117 + x^89 + 1)^128, so a word may be dropped once it is added to the
// four words that those terms stand for. zlib is left with the last few.
WAC_VECTORIZED uLong fold_into_checksum(uLong checksum, std::uint64_t* words, Index bytes) {
  const Index folded = std::max<Index>(bytes / 8 - 600, 0);
  if (folded > 0) words[0] ^= std::exchange(checksum, 0xffffffff) ^ 0xffffffff;
#pragma omp simd safelen(16)
  for (Index i = 0; i < folded; ++i) {
    const std::uint64_t word = words[i];
    words[i + 290] ^= word;
    words[i + 366] ^= word;
    words[i + 422] ^= word;
    words[i + 600] ^= word;
  }
  return crc32_z(checksum, reinterpret_cast<const Bytef*>(words + folded), bytes - 8 * folded);
}

}  // namespace

std::uint32_t checksum_of(const ByteSource& bytes) {
  constexpr Index kPart = 1 << 22;
  constexpr Index kCachedBytes = 1 << 17;
  std::vector<uLong> parts(divide_up(bytes.size(), kPart));
  parallel_ranges(bytes.size(), kPart, [&](Index first, Index count) {
    std::vector<std::uint64_t> words(divide_up(std::min(count, kCachedBytes), 8));
    for (Index done = 0; done < count; done += kCachedBytes) {
      const Index length = std::min(kCachedBytes, count - done);
      bytes.read(first + done, length, words.data());
      parts[first / kPart] = fold_into_checksum(parts[first / kPart], words.data(), length);
    }
  });
  uLong whole = 0;
  for (Index i = 0; i < std::ssize(parts); ++i)
    whole = crc32_combine(whole, parts[i], std::min(kPart, bytes.size() - i * kPart));
  return whole;
}

}  // namespace wac
