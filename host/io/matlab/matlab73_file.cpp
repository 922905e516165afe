// MATLAB 7.3 is HDF5 with each variable's class in an attribute. Python's writers store that with
// no terminating zero, and matio then misses its last letter. Such variables are read here.
#include <algorithm>
#include <map>

#include "host/io/matlab/hdf5_library.h"
#include "host/io/matlab/matlab_values.h"
#include "host/io/matlab/module.h"
#include "host/io/size_limits.h"

namespace wac {
namespace {

// Empty if it has none, or if matio can read it.
std::string unterminated_class(const H5::DataSet& dataset) {
  if (!dataset.attrExists("MATLAB_class")) return "";
  const H5::Attribute attribute = dataset.openAttribute("MATLAB_class");
  std::string text;
  if (attribute.getTypeClass() == H5T_STRING && attribute.getSpace().getSelectNpoints() == 1) {
    const H5::StrType type = attribute.getStrType();
    if (type.getStrpad() == H5T_STR_NULLPAD && !type.isVariableStr()) attribute.read(type, text);
  }
  return text;
}

template <class Item>
std::vector<Item> read_items(const H5::DataSet& dataset, const H5::PredType& type,
                             const std::string& name) {
  const Index count = dataset.getSpace().getSimpleExtentNpoints();
  require_memory(checked_array_bytes({count}, sizeof(Item), name), kMaxTextBytes, name);
  std::vector<Item> items(count);
  dataset.read(items.data(), type);
  return items;
}

// Characters are UTF-16 units or code points.
std::vector<std::string> read_character_rows(const H5::DataSet& dataset, Index rows,
                                             const std::string& name) {
  if (dataset.attrExists("MATLAB_empty")) return {""};
  const auto rows_of = [&](const auto& units) {
    return character_rows(
        {reinterpret_cast<const char*>(units.data()), units.size() * sizeof(units[0])}, rows,
        sizeof(units[0]), false, name);
  };
  return dataset.getDataType().getSize() == 4
             ? rows_of(read_items<char32_t>(dataset, H5::PredType::STD_U32LE, name))
             : rows_of(read_items<char16_t>(dataset, H5::PredType::STD_U16LE, name));
}

std::vector<std::string> read_cells(const H5::DataSet& cells, const std::string& name) {
  std::vector<std::string> texts;
  for (hobj_ref_t& reference : read_items<hobj_ref_t>(cells, H5::PredType::STD_REF_OBJ, name)) {
    if (cells.getRefObjType(&reference) != H5O_TYPE_DATASET ||
        unterminated_class(H5::DataSet(cells, &reference)) != "char")
      throw InputError("{} cannot be used: its cells are not all character vectors", name);
    texts.push_back(read_character_rows(H5::DataSet(cells, &reference), 1, name).front());
  }
  return texts;
}

class PythonMatlabFile : public ArrayFile {
 public:
  explicit PythonMatlabFile(const std::string& path) : path_(path), datasets_(wac_open_hdf5(path)) {
    for (const ArrayEntry& stored : datasets_->entries()) {
      if (!stored.name.starts_with('#')) add(stored);  // '#' marks the contents of cells
    }
  }

  std::vector<ArrayEntry> entries() const override { return entries_; }

  SharedRows numbers(const ArrayEntry& entry, Index memory_limit) const override {
    return transpose(datasets_->numbers(stored_.at(entry.name), memory_limit));
  }

  std::vector<std::string> texts(const ArrayEntry& entry) const override {
    const Location place(path_, stored_.at(entry.name).name);
    return in_hdf5(place.text(), [&] {
      const H5::DataSet dataset = open_dataset(place);
      return dataset.getTypeClass() == H5T_REFERENCE
                 ? read_cells(dataset, place.text())
                 : read_character_rows(dataset, entry.shape.front(), place.text());
    });
  }

 private:
  void add(const ArrayEntry& stored) {
    const H5::DataSet dataset = open_dataset({path_, stored.name});
    const std::string type = unterminated_class(dataset);
    if (type.empty()) return;
    ArrayEntry entry = stored;
    std::ranges::replace(entry.name, '/', '.');
    std::ranges::reverse(entry.shape);
    if (entry.shape.size() != 2) {
      entry.problem = "it does not have two dimensions";
    } else if (dataset.attrExists("MATLAB_empty")) {
      entry.problem = "it is empty";
    } else if (type == "char" || type == "cell") {
      entry.type = ArrayEntry::kText;
      entry.problem = MatrixShape(entry.shape).problem;
      if (type == "char") entry.shape.resize(1);
    }
    stored_[entry.name] = stored;
    entries_.push_back(std::move(entry));
  }

  std::string path_;
  std::unique_ptr<ArrayFile> datasets_;
  std::vector<ArrayEntry> entries_;
  std::map<std::string, ArrayEntry> stored_;
};

}  // namespace

ArrayFile* wac_open_matlab73(const std::string& path) {
  auto file = in_hdf5(path, [&] { return std::make_unique<PythonMatlabFile>(path); });
  return file->entries().empty() ? wac_open_matlab(path) : file.release();
}

}  // namespace wac
