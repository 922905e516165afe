#include "host/io/zip_reader.h"

#include <zip.h>
#include <zlib.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "host/core/error.h"
#include "host/core/parallel.h"
#include "host/io/size_limits.h"

namespace wac {
namespace {

// libzip checks a member only on one thread, and only if it is read from end to end.
uLong checksum_of(const ByteSource& bytes) {
  constexpr Index kPart = 1 << 18;
  std::vector<uLong> parts(divide_up(bytes.size(), kPart));
  parallel_ranges(bytes.size(), kPart, [&](Index first, Index count) {
    parts[first / kPart] =
        crc32_z(0, reinterpret_cast<const Bytef*>(bytes.read(first, count).data()), count);
  });
  uLong whole = 0;
  for_each_block(bytes.size(), kPart, [&](Index first, Index count) {
    whole = crc32_combine(whole, parts[first / kPart], count);
  });
  return whole;
}

// libzip on a ByteSource, for one thread at a time.
class ZipHandle {
 public:
  explicit ZipHandle(ByteSource file) : file_(std::move(file)) {
    zip_source_t* source = zip_source_function_create(serve, this, nullptr);
    if (file_.size() > 0) archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (archive_) return;
    zip_source_free(source);
    const bool starts_well = file_.size() < 2 || file_.read(0, 2) == "PK";
    throw InputError("{} is {}", file_.name(),
                     starts_well ? "truncated or damaged: the index at its end cannot be read"
                                 : "not a zip archive, as .npz and model files are");
  }

  zip_t* get() const { return archive_.get(); }

  // Only a stored member can be read from an offset above 0.
  void read(zip_uint64_t index, Index offset, Index count, char* out, const std::string& name) {
    if (offset == 0 || index != reusable_) member_.reset(zip_fopen_index(get(), index, 0));
    if (!member_) throw InputError("{} cannot be read: {}", name, zip_strerror(get()));
    // libzip computes a slower checksum of all reads that follow on from the member's start.
    reusable_ = offset == 0 ? std::nullopt : std::optional(index);
    const bool is_there = offset == 0 || zip_fseek(member_.get(), offset, SEEK_SET) == 0;
    for (Index done = 0, got = 0; done < count; done += got) {
      if (is_there)
        got = zip_fread(member_.get(), out + done, std::min<Index>(count - done, 1 << 30));
      if (got <= 0) throw InputError("{} is damaged: it cannot be unpacked", name);
    }
  }

 private:
  static zip_int64_t serve(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    const ByteSource& file = static_cast<ZipHandle*>(self)->file_;
    Index& position = static_cast<ZipHandle*>(self)->position_;
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_STAT:
        *static_cast<zip_stat_t*>(data) = {.valid = ZIP_STAT_SIZE,
                                           .size = static_cast<zip_uint64_t>(file.size())};
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_READ:
        try {
          const Index count = std::min<Index>(length, file.size() - position);
          file.read(position, count, data);
          position += count;
          return count;
        } catch (const std::exception&) {
          return -1;
        }
      case ZIP_SOURCE_SEEK:
        position = zip_source_seek_compute_offset(position, file.size(), data, length, nullptr);
        return position < 0 ? std::exchange(position, 0) : 0;
      case ZIP_SOURCE_TELL:
        return position;
      case ZIP_SOURCE_ERROR: {
        const zip_error_t error{.zip_err = ZIP_ER_INCONS};
        return zip_error_to_data(&error, data, length);
      }
      default:
        return 0;
    }
  }

  ByteSource file_;
  Index position_ = 0;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member_{nullptr, zip_fclose};
  std::optional<zip_uint64_t> reusable_;  // the index of member_, if it may be read again
};

}  // namespace

struct ZipReader::Archive : std::enable_shared_from_this<Archive> {
  const zip_stat_t& find(const std::string& name) const {
    const auto found = members.find(name);
    if (found == members.end()) throw InputError("{} has no member '{}'", file.name(), name);
    if (const auto size = found->second.size; size / kMaxDeflateRatio > 1ULL * file.size())
      throw InputError("{}:{} is damaged: it claims {} bytes", file.name(), name, size);
    return found->second;
  }

  std::unique_ptr<ZipHandle> borrow() {
    const std::lock_guard lock(mutex);
    if (idle.empty()) return std::make_unique<ZipHandle>(file);
    std::unique_ptr<ZipHandle> handle = std::move(idle.back());
    idle.pop_back();
    return handle;
  }

  ByteSource unchecked(const std::string& member) {
    const std::string name = file.name() + ":" + member;
    const zip_stat_t& info = find(member);
    return {
        name, static_cast<Index>(info.size),
        [self = shared_from_this(), index = info.index, name](Index at, Index count, char* out) {
          std::unique_ptr<ZipHandle> handle = self->borrow();
          handle->read(index, at, count, out, name);
          const std::lock_guard lock(self->mutex);
          self->idle.push_back(std::move(handle));
        }};
  }

  ByteSource file;
  std::map<std::string, zip_stat_t> members;
  std::mutex mutex;
  std::vector<std::unique_ptr<ZipHandle>> idle;
};

ZipReader::ZipReader(ByteSource file) : archive_(std::make_shared<Archive>()) {
  archive_->file = std::move(file);
  const std::string& path = archive_->file.name();
  zip_t* zip = archive_->idle.emplace_back(archive_->borrow())->get();
  for (Index i = 0; i < zip_get_num_entries(zip, 0); ++i) {
    zip_stat_t info;
    if (zip_stat_index(zip, i, 0, &info) != 0 || info.name == nullptr)
      throw InputError("{} is damaged: {}", path, zip_strerror(zip));
    if (!archive_->members.emplace(names_.emplace_back(info.name), info).second)
      throw InputError("{} has two members named '{}'", path, info.name);
  }
}

ByteSource ZipReader::open(const std::string& member, Index memory_limit) const {
  const zip_stat_t& info = archive_->find(member);
  ByteSource bytes = archive_->unchecked(member);
  if (info.comp_method != ZIP_CM_STORE) {
    require_memory(bytes.size(), memory_limit, bytes.name());
    bytes = start_of(member, bytes.size());
  }
  if (checksum_of(bytes) != info.crc)
    throw InputError("{} is damaged: its checksum does not match", bytes.name());
  return bytes;
}

ByteSource ZipReader::start_of(const std::string& member, Index count) const {
  const ByteSource bytes = archive_->unchecked(member);
  return ByteSource::own(bytes.read(0, std::min(count, bytes.size())), bytes.name());
}

}  // namespace wac
