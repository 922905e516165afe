#include "host/io/xlsa17.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <span>
#include <unordered_set>

#include "host/core/error.h"
#include "host/io/labels.h"

namespace wac {
namespace {

// A list of numbers from 1 to `count`, as indices from 0.
std::vector<Index> read_matlab_indices(const std::string& location, Index count,
                                       Index memory_limit) {
  const Matrix values = open_array(location, "", memory_limit).load();
  std::vector<Index> indices;
  for (const double value : std::span(values.data(), values.size())) {
    if (value < 1 || value > count || value != std::trunc(value)) {
      throw InputError("{}: entry {} is {}, not a whole number from 1 to {}", location,
                       indices.size() + 1, value, count);
    }
    indices.push_back(static_cast<Index>(value) - 1);
  }
  return indices;
}

// The flowers' file has no names, so its classes go by their numbers.
std::vector<std::string> read_xlsa17_names(const std::string& splits, Index count) {
  if (std::ranges::count(list_arrays(splits), "allclasses_names", &ArrayEntry::name) == 0) {
    std::vector<std::string> numbers;
    for (Index i = 1; i <= count; ++i) numbers.push_back(std::to_string(i));
    return numbers;
  }
  std::vector<std::string> names = read_labels(splits + ":allclasses_names");
  if (std::ssize(names) != count) {
    throw InputError("{} has {} class names but {} columns of att", splits, names.size(), count);
  }
  return names;
}

void require_separate_splits(const Xlsa17& data, const std::string& splits) {
  std::vector<bool> is_listed(data.labels.size());
  for (const auto* rows : {&data.trainval, &data.test_seen, &data.test_unseen}) {
    for (const Index row : *rows) {
      if (is_listed[row]) {
        throw InputError(
            "{}: image {} occurs twice in trainval_loc, test_seen_loc and test_unseen_loc", splits,
            row + 1);
      }
      is_listed[row] = true;
    }
  }
  std::unordered_set<std::string_view> seen;
  for (const auto* rows : {&data.trainval, &data.test_seen}) {
    for (const Index row : *rows) seen.insert(data.labels[row]);
  }
  for (const Index row : data.test_unseen) {
    if (seen.contains(data.labels[row])) {
      throw InputError("{}: the class '{}' is both seen and in test_unseen_loc", splits,
                       data.labels[row]);
    }
  }
}

}  // namespace

std::string xlsa17_splits(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) return path;
  const fs::path attributes = fs::path(path) / "att_splits.mat";
  const fs::path sentences = fs::path(path) / "sent_splits.mat";
  return !fs::exists(attributes, ignored) && fs::exists(sentences, ignored) ? sentences
                                                                            : attributes;
}

Xlsa17 read_xlsa17(const std::string& path, Index memory_limit) {
  const std::string splits = xlsa17_splits(path);
  const std::string images = std::filesystem::path(splits).replace_filename("res101.mat");

  Descriptions attributes{.kind = Descriptions::Kind::kFeatures, .source = splits};
  attributes.values = open_array(splits + ":att", "", memory_limit).transposed().load();
  attributes.names = read_xlsa17_names(splits, attributes.values.rows());

  Xlsa17 data{.attributes = sorted_by_name(attributes)};
  for (const Index i :
       read_matlab_indices(images + ":labels", attributes.values.rows(), memory_limit)) {
    data.labels.push_back(attributes.names[i]);
  }
  const Index count = std::ssize(data.labels);
  data.trainval = read_matlab_indices(splits + ":trainval_loc", count, memory_limit);
  data.test_seen = read_matlab_indices(splits + ":test_seen_loc", count, memory_limit);
  data.test_unseen = read_matlab_indices(splits + ":test_unseen_loc", count, memory_limit);
  require_separate_splits(data, splits);

  data.features = open_array(images + ":features", "", memory_limit).transposed();
  if (data.features.rows() != count) {
    throw InputError("{} has {} labels but {} columns of features", images, count,
                     data.features.rows());
  }
  return data;
}

}  // namespace wac
