// MATLAB 7.3 is HDF5 with each variable's class in an attribute. Python's writers store that with
// no terminating zero, and matio then misses its last letter. Such variables are read here.
#include <algorithm>
#include <map>

#include "host/io/matlab/hdf5_handles.h"
#include "host/io/matlab/module.h"
#include "host/io/size_limits.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

// Empty if it has none, or if matio can read it.
std::string unterminated_class(hid_t object, const std::string& name) {
  if (H5Aexists(object, "MATLAB_class") <= 0) return "";
  const Handle attribute(H5Aopen(object, "MATLAB_class", H5P_DEFAULT), name);
  const Handle type(H5Aget_type(attribute), name);
  const Handle space(H5Aget_space(attribute), name);
  if (H5Tget_strpad(type) != H5T_STR_NULLPAD || H5Tis_variable_str(type) != 0 ||
      H5Sget_simple_extent_npoints(space) != 1) {
    return "";
  }
  std::string text(H5Tget_size(type), '\0');
  hdf5_checked(H5Aread(attribute, type, text.data()), name);
  return text.substr(0, text.find('\0'));
}

template <class Item>
std::vector<Item> read_items(hid_t dataset, hid_t type, const std::string& name) {
  const Index count = H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset), name));
  require_memory(checked_array_bytes({count}, sizeof(Item), name), kMaxTextBytes, name);
  std::vector<Item> items(count);
  hdf5_checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items.data()), name);
  return items;
}

// Characters are UTF-16 units or code points, stored column by column.
std::vector<std::string> read_character_rows(hid_t dataset, Index rows, const std::string& name) {
  if (H5Aexists(dataset, "MATLAB_empty") > 0) return {""};
  const size_t unit = H5Tget_size(Handle(H5Dget_type(dataset), name)) == 4 ? 4 : 2;
  const auto points = read_items<std::uint32_t>(dataset, H5T_STD_U32LE, name);
  std::vector<std::string> texts(std::min(rows, std::ssize(points)));
  for (size_t i = 0; i < points.size(); ++i) {
    texts[i % rows].append(reinterpret_cast<const char*>(&points[i]), unit);
  }
  for (std::string& text : texts) {
    text = to_utf8(text, unit == 4 ? "UTF-32LE" : "UTF-16LE", name);
    text.erase(text.find_last_not_of(std::string_view(" \0", 2)) + 1);
  }
  return texts;
}

class PythonMatlabFile : public ArrayFile {
 public:
  explicit PythonMatlabFile(const std::string& path)
      : path_(path),
        file_(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), path),
        datasets_(wac_open_hdf5(path)) {
    for (const ArrayEntry& stored : datasets_->entries()) {
      if (stored.name.starts_with('#')) continue;  // the contents of cells
      const std::string type = unterminated_class(Dataset(file_, {path, stored.name}).id, path);
      if (!type.empty()) add(stored, type);
    }
  }

  std::vector<ArrayEntry> entries() const override { return entries_; }

  SharedRows numbers(const ArrayEntry& entry, Index memory_limit) const override {
    return transpose(datasets_->numbers(stored_.at(entry.name), memory_limit));
  }

  std::vector<std::string> texts(const ArrayEntry& entry) const override {
    const auto lock = enter_hdf5();
    const Dataset dataset(file_, {path_, stored_.at(entry.name).name});
    if (H5Tget_class(dataset.type) != H5T_REFERENCE) {
      return read_character_rows(dataset.id, entry.shape.front(), dataset.name);
    }
    std::vector<std::string> texts;
    for (const hobj_ref_t& reference :
         read_items<hobj_ref_t>(dataset.id, H5T_STD_REF_OBJ, dataset.name)) {
      const Handle cell(H5Rdereference2(file_, H5P_DEFAULT, H5R_OBJECT, &reference), dataset.name);
      if (unterminated_class(cell, dataset.name) != "char") {
        throw InputError("{} cannot be used: its cells are not all character vectors",
                         dataset.name);
      }
      const std::vector<std::string> rows = read_character_rows(cell, 1, dataset.name);
      texts.push_back(rows.empty() ? "" : rows.front());
    }
    return texts;
  }

 private:
  void add(const ArrayEntry& stored, const std::string& type) {
    ArrayEntry entry = stored;
    std::ranges::replace(entry.name, '/', '.');
    std::ranges::reverse(entry.shape);
    if (entry.shape.size() != 2) {
      entry.problem = "it does not have two dimensions";
    } else if (H5Aexists_by_name(file_, stored.name.c_str(), "MATLAB_empty", H5P_DEFAULT) > 0) {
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
  Handle file_;
  std::unique_ptr<ArrayFile> datasets_;
  std::vector<ArrayEntry> entries_;
  std::map<std::string, ArrayEntry> stored_;
};

}  // namespace

ArrayFile* wac_open_matlab73(const std::string& path) {
  const auto lock = enter_hdf5();
  auto file = std::make_unique<PythonMatlabFile>(path);
  return file->entries().empty() ? wac_open_matlab(path) : file.release();
}

}  // namespace wac
