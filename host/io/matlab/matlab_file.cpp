#include <map>
#include <utility>

#include "host/core/error.h"
#include "host/io/array_file.h"
#include "host/io/matlab/hdf5_library.h"
#include "host/io/matlab/matlab_values.h"
#include "host/io/matlab/module.h"
#include "host/io/size_limits.h"

namespace wac {
namespace {

// matio reports a failure only to its logger, whose default aborts, and may still return values.
thread_local std::string matio_complaint;

auto enter_matio() {
  std::unique_lock lock(hdf5_mutex);
  // The message is const only in recent releases.
  Mat_LogInitFunc("wac", [](int level, auto* message) {
    const bool is_failure = level == MATIO_LOG_LEVEL_ERROR || level == MATIO_LOG_LEVEL_CRITICAL;
    if (is_failure && matio_complaint.empty()) matio_complaint = message;
  });
  matio_complaint.clear();
  return lock;
}

// matio reads a truncated v5 file without complaint. Each variable's tag gives its length.
void require_whole_variables(const ByteSource& file) {
  constexpr Index kHeaderBytes = 128;
  const std::string header = file.read(0, kHeaderBytes);
  const bool is_big_endian = header.ends_with(std::string_view("\1\0MI", 4));
  if (!is_big_endian && !header.ends_with(std::string_view("\0\1IM", 4))) return;
  for (Index at = kHeaderBytes; at < file.size();) {
    std::byte tag[8];
    file.read(at, sizeof(tag), tag);
    double length = 0;
    convert_numbers({NumberType::kUnsigned, 4, is_big_endian}, tag + 4, 1, &length);
    at += sizeof(tag) + static_cast<Index>(length);
    file.require_range(0, at);
  }
}

constexpr Index kBytesPerNonzero = sizeof(double) + sizeof(mat_uint32_t);

// The memory that reading a variable takes, by its header. In that of a sparse one of version 5,
// matio leaves the room for nonzeros as `nbytes`; that may be far more than the file holds.
Index claimed_bytes(const matvar_t& variable, Index most_nonzeros, const std::string& name) {
  if (variable.class_type == MAT_C_SPARSE)
    return kBytesPerNonzero * static_cast<Index>(std::min<size_t>(variable.nbytes, most_nonzeros));
  const Index item = std::max<Index>(Mat_SizeOfClass(variable.class_type), 1);
  Index bytes = checked_array_bytes(shape_of(variable), item, name);
  for (const matvar_t* child : children_of(variable)) {
    if (child != nullptr)
      bytes = std::min(bytes + claimed_bytes(*child, most_nonzeros, name), kMaxArrayBytes);
  }
  return bytes;
}

// By variable, the same for the sparse matrices of version 7.3, which list their rows in "ir".
std::map<std::string, Index> sparse_bytes_in_hdf5(const std::string& path) {
  std::map<std::string, Index> bytes;
  for (const ArrayEntry& entry : std::unique_ptr<ArrayFile>(wac_open_hdf5(path))->entries()) {
    if (entry.name.ends_with("/ir")) {
      bytes[entry.name.substr(0, entry.name.find('/'))] +=
          checked_array_bytes(entry.shape, kBytesPerNonzero, path);
    }
  }
  return bytes;
}

// A variable, or with the names joined by dots each field of a single struct.
void add_leaves(matvar_t& variable, const std::string& name,
                std::map<std::string, const matvar_t*>& leaves) {
  const auto fields = children_of(variable);
  if (variable.class_type != MAT_C_STRUCT || fields.empty() ||
      Mat_VarGetStructFieldnames(&variable) == nullptr ||
      fields.size() != Mat_VarGetNumberOfFields(&variable)) {
    leaves[name] = &variable;
    return;
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    const char* field = Mat_VarGetStructFieldnames(&variable)[i];
    if (fields[i] != nullptr && field != nullptr)
      add_leaves(*fields[i], name + "." + field, leaves);
  }
}

class MatlabFile : public ArrayFile {
 public:
  explicit MatlabFile(const std::string& path) : bytes_(ByteSource::open(path)) {
    if (bytes_.size() == 0 || bytes_.read(0, 1) == "M") require_whole_variables(bytes_);
    const auto lock = enter_matio();
    const OpenFile file = open();
    const mat_ft version = Mat_GetVersion(file.get());
    std::map<std::string, Index> sparse_bytes;
    if (version == MAT_FT_MAT73) sparse_bytes = sparse_bytes_in_hdf5(path);
    // A nonzero takes at least five bytes before it is compressed.
    const Index most_nonzeros = version == MAT_FT_MAT5 ? bytes_.size() * kMaxDeflateRatio / 5 : 0;
    while (const Variable variable{Mat_VarReadNextInfo(file.get()), Mat_VarFree}) {
      require_no_complaint(path);
      if (variable->name == nullptr || *variable->name == '\0') continue;
      std::map<std::string, const matvar_t*> leaves;
      add_leaves(*variable, variable->name, leaves);
      // Version 4 is not compressed, and its headers do not count the nonzeros.
      const bool is_old_sparse = version == MAT_FT_MAT4 && variable->class_type == MAT_C_SPARSE;
      const Index bytes = claimed_bytes(*variable, most_nonzeros, path + ":" + variable->name) +
                          (is_old_sparse ? bytes_.size() : sparse_bytes[variable->name]);
      for (const auto& [name, leaf] : leaves) {
        entries_.push_back(describe_variable(*leaf, name));
        owners_[name] = {variable->name, bytes};
      }
    }
    require_no_complaint(path);
  }

  std::vector<ArrayEntry> entries() const override { return entries_; }

  SharedRows numbers(const ArrayEntry& entry, Index memory_limit) const override {
    return variable_numbers(read(entry, memory_limit), name_of(entry));
  }

  std::vector<std::string> texts(const ArrayEntry& entry) const override {
    return variable_texts(*read(entry, kMaxTextBytes), name_of(entry));
  }

 private:
  using OpenFile = std::unique_ptr<mat_t, int (*)(mat_t*)>;
  using Variable = std::unique_ptr<matvar_t, void (*)(matvar_t*)>;

  // The variable that has to be read to get at an entry.
  struct Owner {
    std::string name;
    Index bytes;
  };

  std::string name_of(const ArrayEntry& entry) const {
    return Location(bytes_.name(), entry.name).text();
  }

  static void require_no_complaint(const std::string& name) {
    if (matio_complaint.empty()) return;
    throw InputError("{} is truncated or damaged: {}", name,
                     matio_complaint.substr(0, matio_complaint.find('\n')));
  }

  OpenFile open() const {
    OpenFile file(Mat_Open(bytes_.name().c_str(), MAT_ACC_RDONLY), Mat_Close);
    require_no_complaint(bytes_.name());
    if (!file) throw InputError("{} is truncated, or not a MATLAB file", bytes_.name());
    return file;
  }

  std::shared_ptr<const matvar_t> read(const ArrayEntry& entry, Index memory_limit) const {
    const Owner& owner = owners_.at(entry.name);
    const std::string name = name_of(entry);
    // Doubles that are whole numbers may be stored as bytes before they are compressed.
    if (owner.bytes / sizeof(double) / kMaxDeflateRatio > static_cast<size_t>(bytes_.size())) {
      throw InputError("{} is truncated or damaged: it claims {} bytes, and the file has {}", name,
                       owner.bytes, bytes_.size());
    }
    require_memory(owner.bytes, memory_limit, name);

    const auto lock = enter_matio();
    const std::shared_ptr<matvar_t> variable(Mat_VarRead(open().get(), owner.name.c_str()),
                                             Mat_VarFree);
    require_no_complaint(name);
    std::map<std::string, const matvar_t*> leaves;
    if (variable) add_leaves(*variable, owner.name, leaves);
    if (!leaves.contains(entry.name)) throw InputError("{} is truncated or damaged", name);
    return {variable, leaves[entry.name]};
  }

  ByteSource bytes_;
  std::vector<ArrayEntry> entries_;
  std::map<std::string, Owner> owners_;
};

}  // namespace

ArrayFile* wac_open_matlab(const std::string& path) { return new MatlabFile(path); }

}  // namespace wac
