#include "host/model/members.h"

#include "host/core/error.h"

namespace wac {

void require_sound(bool is_sound, std::string_view what) {
  if (!is_sound) throw InputError("its {} do not fit the rest", what);
}

void save_sparse(NpzWriter& file, const std::string& prefix, const SparseRows& rows) {
  std::vector<std::int64_t> starts{0};
  std::vector<std::int64_t> columns;
  std::vector<double> values;
  for (Index r = 0; r < rows.rows(); ++r) {
    for (SparseRows::InnerIterator entry(rows, r); entry; ++entry) {
      columns.push_back(entry.col());
      values.push_back(entry.value());
    }
    starts.push_back(std::ssize(values));
  }
  file.add(prefix + "shape", std::vector<std::int64_t>{rows.rows(), rows.cols()});
  file.add(prefix + "starts", starts);
  file.add(prefix + "columns", columns);
  file.add(prefix + "values", values);
}

SparseRows load_sparse(const NpzReader& file, const std::string& prefix, Index rows) {
  const auto shape = file.integers(prefix + "shape");
  const auto starts = file.integers(prefix + "starts");
  const auto columns = file.integers(prefix + "columns");
  const Matrix values = file.matrix<double>(prefix + "values");
  require_sound(shape.size() == 2 && shape[0] == rows && shape[1] >= 0 && shape[1] < (1 << 28) &&
                    std::ssize(starts) == rows + 1 && std::ranges::is_sorted(starts) &&
                    starts.front() == 0 && starts.back() == values.size() &&
                    std::ssize(columns) == values.size(),
                "seen descriptions");
  SparseRows loaded(rows, shape[1]);
  loaded.reserve(values.size());
  for (Index r = 0; r < rows; ++r) {
    loaded.startVec(r);
    for (Index i = starts[r]; i < starts[r + 1]; ++i) {
      require_sound(
          columns[i] > (i == starts[r] ? -1 : columns[i - 1]) && columns[i] < loaded.cols(),
          "seen descriptions");
      loaded.insertBack(r, columns[i]) = values(i);
    }
  }
  loaded.finalize();
  return loaded;
}

std::vector<std::string> members_below(const NpzReader& file, const std::string& prefix) {
  std::vector<std::string> names;
  for (const std::string& name : file.names()) {
    if (name.starts_with(prefix)) names.push_back(name.substr(prefix.size()));
  }
  return names;
}

}  // namespace wac
