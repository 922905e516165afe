#include "host/io/class_features.h"

#include "host/core/error.h"
#include "host/io/keyed_array.h"
#include "host/io/names.h"
#include "host/io/number_table.h"
#include "host/io/number_text.h"
#include "host/io/size_limits.h"

namespace wac {
namespace {

// What a table itself calls its rows beats their order, unless it only counts them.
std::vector<std::string> class_row_names(const KeyedArray& matrix, const ClassList& classes) {
  std::vector<std::string> listed = classes.names_for(matrix.values.rows());
  for (const RowKey& key : matrix.keys) {
    if (counts_up(key.names)) continue;
    if (key.kind != RowKey::kIndex &&
        (listed.empty() || std::ranges::all_of(key.names, is_whole_number))) {
      std::vector<std::string> own = key.names;
      name_numbered_labels(own, matrix.values.name(), classes);
      return own;
    }
    if (share_a_name(listed, key.names)) return key.names;
  }
  if (!listed.empty() && std::ssize(listed) != matrix.values.rows()) {
    throw InputError("{} has {} names, but {} has {} rows", classes.source, listed.size(),
                     matrix.values.name(), matrix.values.rows());
  }
  return listed;
}

Descriptions read_class_rows(Descriptions::Kind kind, const std::string& location,
                             ClassList classes, Index memory_limit, Monitor& monitor) {
  const bool is_gram = kind == Descriptions::Kind::kGram;
  KeyedArray matrix =
      open_keyed_array(location, is_gram ? "gram" : "features", memory_limit, monitor);
  if (classes.source.empty()) classes = read_class_list(sibling_array(location, "classes"));
  Array& values = matrix.values;
  // MATLAB's benchmarks have a column per class.
  if (!is_gram && Location(location).path.ends_with(".mat") &&
      std::ssize(classes.list.labels) == values.cols() && values.rows() != values.cols()) {
    values = values.transposed();
  }
  std::vector<std::string> names = class_row_names(matrix, classes);
  // Sorting and encoding it take two more copies.
  require_memory(3 * checked_array_bytes({values.rows(), values.cols()}, sizeof(double), location),
                 memory_limit, location);
  return {kind, location, std::move(names), {}, values.load(), values.column_names()};
}

Descriptions read_class_table(const Location& place, Monitor& monitor) {
  NumberTable table = read_number_table(place, RowNames::kRequired, kMaxArrayBytes);
  warn_of_ignored_columns(table.ignored, place.path, monitor);
  simplify_numbered_names(table.names);
  return {.kind = Descriptions::Kind::kFeatures,
          .source = place.path,
          .names = std::move(table.names),
          .values = std::move(table.values),
          .columns = std::move(table.columns)};
}

}  // namespace

Descriptions read_class_features(const std::string& location, const ClassList& classes,
                                 Index memory_limit, Monitor& monitor) {
  const Location place(location);
  Descriptions rows = classes.source.empty() && !open_array_file(place.path)
                          ? read_class_table(place, monitor)
                          : read_class_rows(Descriptions::Kind::kFeatures, location, classes,
                                            memory_limit, monitor);
  if (rows.names.empty())
    throw InputError("{} does not name its rows; give --class-names", location);
  std::ranges::transform(rows.names, rows.names.begin(), composed_name);
  return sorted_by_name(rows);
}

Descriptions read_class_gram(const std::string& location, const ClassList& classes,
                             Index memory_limit, Monitor& monitor) {
  return read_class_rows(Descriptions::Kind::kGram, location, classes, memory_limit, monitor);
}

void order_gram_columns(Descriptions& gram, const std::vector<std::string>& classes) {
  if (gram.kind != Descriptions::Kind::kGram) return;
  if (share_a_name(classes, gram.columns)) {
    const std::vector<Index> order = match_columns(classes, gram.columns, gram.source);
    if (!order.empty()) gram.values = gram.values(Eigen::all, order).eval();
  }
  gram.columns.clear();
}

void align_square_gram(Descriptions& classes, const std::vector<std::string>& labels) {
  if (classes.kind != Descriptions::Kind::kGram) return;
  if (classes.names.empty() && share_a_name(classes.columns, labels))
    classes.names = classes.columns;
  order_gram_columns(classes, classes.names);
}

}  // namespace wac
