// Where an Array's numbers come from.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "host/io/byte_source.h"
#include "host/io/number_type.h"

namespace wac {

// Numbers in memory. Strides count numbers.
struct MemoryLayout {
  const void* data;
  NumberType type;
  Index row_stride;
  Index col_stride;
};

// A matrix that any number of threads can read blocks of.
class RowSource {
 public:
  RowSource(Index rows, Index cols) : rows_(rows), cols_(cols) {}
  virtual ~RowSource() = default;

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }

  // The block whose corner is (row, col), on the calling thread, with no check of the values.
  virtual void read(Index row, Index col, View<float> out) const = 0;
  virtual void read(Index row, Index col, View<double> out) const = 0;

  virtual Index resident_bytes() const { return 0; }
  virtual std::optional<MemoryLayout> memory() const { return std::nullopt; }
  // Rows worth reading at once: by default, what stays in a core's cache until it is checked.
  virtual Index rows_per_read() const { return std::max<Index>(65536 / (cols_ + 1), 1); }
  // Unwanted rows that are cheaper to read than to start another read.
  virtual Index rows_worth_reading_through() const { return 1024 / (cols_ + 1); }

 private:
  Index rows_;
  Index cols_;
};

// Serves both precisions from Source::read_block<Real>(row, col, out).
template <class Source>
class RowSourceOf : public RowSource {
 public:
  using RowSource::RowSource;

  void read(Index row, Index col, View<float> out) const final {
    static_cast<const Source*>(this)->read_block(row, col, out);
  }
  void read(Index row, Index col, View<double> out) const final {
    static_cast<const Source*>(this)->read_block(row, col, out);
  }
};

using SharedRows = std::shared_ptr<const RowSource>;

// `owner`, if there is one, keeps the memory alive.
SharedRows rows_in_memory(Index rows, Index cols, MemoryLayout layout,
                          std::shared_ptr<const void> owner);
// Row after row with no gaps.
SharedRows rows_in_bytes(Index rows, Index cols, NumberType type, ByteSource bytes);
SharedRows transpose(const SharedRows& source);
SharedRows pick_columns(SharedRows source, std::vector<Index> columns);
// One below the other. They have the same width.
SharedRows stack_rows(std::vector<SharedRows> sources);

// Reads out.rows rows from `first` on all threads, with no check of the values.
template <class Real>
void read_rows(const RowSource& source, Index first, View<Real> out);

}  // namespace wac
