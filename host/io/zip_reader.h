#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/io/byte_source.h"

namespace wac {

// A zip archive whose members are stored or deflated.
class ZipReader {
 public:
  explicit ZipReader(ByteSource file);

  const std::vector<std::string>& names() const { return names_; }

  // A member whose checksum holds. A stored one stays in the file; a deflated one is unpacked into
  // memory, if it is within the limit.
  ByteSource open(const std::string& member, Index memory_limit) const;
  // Up to `count` bytes, unchecked.
  ByteSource start_of(const std::string& member, Index count) const;

 private:
  struct Archive;

  std::shared_ptr<Archive> archive_;
  std::vector<std::string> names_;
};

}  // namespace wac
