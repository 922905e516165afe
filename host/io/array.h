#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "host/core/matrix.h"
#include "host/io/array_entry.h"

namespace wac {

class RowSource;

enum class Element { kFloat16, kFloat32, kFloat64 };

// A matrix of numbers in a file or in memory, read a run of rows at a time so that it need not
// fit in memory. Copies are cheap and share the source. Safe to read from several threads.
class Array {
 public:
  Array() = default;
  Array(std::shared_ptr<const RowSource> source, std::string name);

  // `name` stands in messages where a file's path would.
  static Array own(MatrixOf<float> values, std::string name);
  static Array own(Matrix values, std::string name);
  // The caller keeps the memory alive. Strides count elements.
  static Array borrow(const void* data, Element element, Index rows, Index cols, Index row_stride,
                      Index col_stride, std::string name);

  Index rows() const;
  Index cols() const;
  const std::string& name() const;
  // The headings of a table; empty if it has none, or only numbers.
  const std::vector<std::string>& column_names() const;
  Array with_column_names(std::vector<std::string> names) const;
  // Host memory that the source itself occupies: 0 for a file that is read on demand.
  Index resident_bytes() const;

  // Reads out.rows rows from `first`, on all threads. A value that is NaN, infinite or too large
  // for the type is an InputError naming its row and column in the source.
  void read(Index first, View<float> out) const;
  void read(Index first, View<double> out) const;
  Matrix load() const;

  // The values where they lie, if that is in memory as rows of Real (float or double); otherwise
  // a view with no data. They are not checked for NaN.
  template <class Real>
  View<const Real> in_memory() const;

  // A hash of the shape and all values, whatever their format and the number of threads.
  std::uint64_t digest() const;

  // These rows, in this order. Nothing is read or copied.
  Array select_rows(const std::vector<Index>& rows) const;
  Array select_columns(const std::vector<Index>& columns) const;
  // Nor here, except that a selection of rows is loaded first.
  Array transposed() const;
  // The same holds here. Their rows one after another, under the headings of the first.
  static Array stack(const std::vector<Array>& arrays);

 private:
  Index source_row(Index row) const { return selection_ ? (*selection_)[row] : row; }
  template <class Real>
  void read_selection(Index first, View<Real> out) const;
  template <class Real>
  void read_checked(Index first, View<Real> out) const;
  template <class Real>
  void require_finite(Index first_source_row, View<const Real> values) const;

  std::shared_ptr<const RowSource> source_;
  std::shared_ptr<const std::vector<Index>> selection_;  // rows of the source; null for all
  std::string name_;
  std::shared_ptr<const std::vector<std::string>> column_names_;  // may be null
};

// Opens PATH or PATH:NAME: .npy, .npz, .mat, HDF5, or a table. Of several arrays with none
// named, it takes `usual_name` or else the only matrix. Files that have to be read whole are
// refused beyond `memory_limit` bytes, before anything is allocated.
Array open_array(const std::string& location, const std::string& usual_name, Index memory_limit);

// What a file that open_array() understands holds. Only headers are read, except of a table.
std::vector<ArrayEntry> list_arrays(const std::string& path);

}  // namespace wac
