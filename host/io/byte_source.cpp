#include "host/io/byte_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "host/core/error.h"

namespace wac {

ByteSource ByteSource::open(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) throw InputError("cannot read {}: {}", path, std::strerror(errno));
  const std::shared_ptr<void> closer(nullptr, [descriptor](void*) { close(descriptor); });
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
    throw InputError("cannot read {}: it is not an ordinary file", path);
  return {path, status.st_size, [closer, descriptor, path](Index offset, Index count, char* out) {
            for (Index done = 0; done < count;) {
              const Index got = pread(descriptor, out + done, count - done, offset + done);
              if (got == 0) throw InputError("{} was truncated while it was being read", path);
              if (got < 0 && errno != EINTR)
                throw Failure("cannot read {}: {}", path, std::strerror(errno));
              done += std::max<Index>(got, 0);
            }
          }};
}

ByteSource ByteSource::own(std::string bytes, std::string name) {
  const Index size = std::ssize(bytes);
  ByteSource source(std::move(name), size,
                    [bytes = std::move(bytes)](Index offset, Index count, char* out) {
                      bytes.copy(out, count, offset);
                    });
  source.is_resident_ = true;
  return source;
}

void ByteSource::require_range(Index offset, Index count) const {
  if (offset < 0 || count < 0) throw InputError("{} is damaged: a size is negative", name_);
  if (offset > size_ || count > size_ - offset) {
    throw InputError("{} is truncated: it has {} bytes and needs {}", name_, size_,
                     static_cast<std::uint64_t>(offset) + count);
  }
}

ByteSource ByteSource::slice(Index offset, Index count, std::string name) const {
  require_range(offset, count);
  ByteSource part = *this;
  part.name_ = std::move(name);
  part.start_ += offset;
  part.size_ = count;
  return part;
}

void ByteSource::read(Index offset, Index count, void* out) const {
  require_range(offset, count);
  if (count > 0) (*reader_)(start_ + offset, count, static_cast<char*>(out));
}

std::string ByteSource::read(Index offset, Index count) const {
  require_range(offset, count);
  std::string bytes(count, '\0');
  read(offset, count, bytes.data());
  return bytes;
}

}  // namespace wac
