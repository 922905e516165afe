#include <cstring>

#include "host/io/matlab/hdf5_library.h"
#include "host/io/matlab/module.h"
#include "host/io/size_limits.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

ArrayEntry describe_dataset(const H5::DataSet& dataset, const std::string& name) {
  const H5::DataSpace space = dataset.getSpace();
  hsize_t extents[H5S_MAX_RANK];
  ArrayEntry entry{name, {extents, extents + space.getSimpleExtentDims(extents)}};
  if (space.getSimpleExtentType() == H5S_NULL) entry.shape = {0};
  entry.problem = MatrixShape(entry.shape).problem;
  NumberType number{NumberType::kFloat, static_cast<Index>(dataset.getDataType().getSize())};
  switch (dataset.getTypeClass()) {
    case H5T_INTEGER:
      number.kind = dataset.getIntType().getSign() == H5T_SGN_NONE ? NumberType::kUnsigned
                                                                   : NumberType::kSigned;
      [[fallthrough]];
    case H5T_FLOAT:
      entry.type = number.name();
      break;
    case H5T_ENUM:  // as h5py stores booleans
      entry.type = "enumeration";
      break;
    case H5T_STRING:
      entry.type = ArrayEntry::kText;
      break;
    default:
      entry.type = "other";
      entry.problem = "it holds neither real numbers nor text";
  }
  const H5::DSetCreatPropList layout = dataset.getCreatePlist();
  if (layout.getLayout() == H5D_VIRTUAL) return entry;
  if (layout.getExternalCount() > 0) {
    entry.problem = "its values are in another file";
  } else if (entry.problem.empty() && dataset.getStorageSize() == 0) {
    entry.problem = "its values were never written";
  }
  return entry;
}

std::vector<std::string> dataset_texts(const H5::DataSet& dataset, const ArrayEntry& entry,
                                       const std::string& name) {
  const H5::StrType type = dataset.getStrType();
  const auto width = static_cast<Index>(type.getSize());
  require_memory(checked_array_bytes(entry.shape, width + sizeof(std::string), name), kMaxTextBytes,
                 name);
  // Either the texts themselves, with zeros to fill, or a pointer to each.
  std::vector<char> items(dataset.getSpace().getSimpleExtentNpoints() * width);
  dataset.read(items.data(), type);
  const bool are_pointers = type.isVariableStr();
  std::vector<std::string> texts;
  for (char* item = items.data(); item != items.data() + items.size(); item += width) {
    char* text = item;
    if (are_pointers) std::memcpy(&text, item, sizeof(text));
    texts.emplace_back(text,
                       text == nullptr ? 0 : strnlen(text, are_pointers ? SIZE_MAX / 2 : width));
  }
  if (are_pointers) H5::DataSet::vlenReclaim(items.data(), type, dataset.getSpace());
  for (std::string& text : texts) text = to_utf8(text, "UTF-8", name);
  return texts;
}

class Hdf5File : public ArrayFile {
 public:
  explicit Hdf5File(std::string path) : path_(std::move(path)) {}

  std::vector<ArrayEntry> entries() const override {
    return in_hdf5(path_, [&] {
      const H5::H5File file(path_, H5F_ACC_RDONLY);
      std::vector<std::string> links;
      const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* names) {
        if (link->type == H5L_TYPE_HARD) static_cast<decltype(links)*>(names)->emplace_back(name);
        return 0;
      };
      // The C++ API visits objects, and so misses the second name of one.
      if (H5Lvisit(file.getId(), H5_INDEX_NAME, H5_ITER_INC, collect, &links) < 0)
        throw H5::Exception();
      std::vector<ArrayEntry> entries;
      for (const std::string& link : links) {
        if (file.childObjType(link) == H5O_TYPE_DATASET)
          entries.push_back(describe_dataset(file.openDataSet(link), link));
      }
      return entries;
    });
  }

  SharedRows numbers(const ArrayEntry& entry, Index /*memory_limit*/) const override {
    const Location place(path_, entry.name);
    return in_hdf5(place.text(),
                   [&] { return hdf5_rows(open_dataset(place), entry, place.text()); });
  }

  std::vector<std::string> texts(const ArrayEntry& entry) const override {
    const Location place(path_, entry.name);
    return in_hdf5(place.text(),
                   [&] { return dataset_texts(open_dataset(place), entry, place.text()); });
  }

 private:
  std::string path_;
};

}  // namespace

ArrayFile* wac_open_hdf5(const std::string& path) { return new Hdf5File(path); }

}  // namespace wac
