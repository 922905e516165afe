#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kernels/view.h"

namespace wac {

// A run of bytes in a file or in memory. Copies share it. Safe to read from several threads.
// Files are read, never mapped, so that a large one does not count as resident memory.
class ByteSource {
 public:
  using Reader = std::function<void(Index offset, Index count, char* out)>;

  ByteSource() = default;
  ByteSource(std::string name, Index size, Reader reader)
      : reader_(std::make_shared<Reader>(std::move(reader))), name_(std::move(name)), size_(size) {}
  static ByteSource open(const std::string& path);
  static ByteSource own(std::string bytes, std::string name);

  const std::string& name() const { return name_; }
  Index size() const { return size_; }
  Index resident_bytes() const { return is_resident_ ? size_ : 0; }

  // These throw an InputError that calls the source truncated if the range passes its end.
  ByteSource slice(Index offset, Index count, std::string name) const;
  void read(Index offset, Index count, void* out) const;
  std::string read(Index offset, Index count) const;
  void require_range(Index offset, Index count) const;

 private:
  std::shared_ptr<const Reader> reader_;
  std::string name_;
  Index start_ = 0;
  Index size_ = 0;
  bool is_resident_ = false;
};

}  // namespace wac
