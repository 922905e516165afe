#include "host/io/row_source.h"

#include <cstring>
#include <vector>

#include "host/core/parallel.h"

namespace wac {
namespace {

class MemoryRows : public RowSourceOf<MemoryRows> {
 public:
  MemoryRows(Index rows, Index cols, MemoryLayout layout, std::shared_ptr<const void> owner)
      : RowSourceOf(rows, cols), layout_(layout), owner_(std::move(owner)) {}

  template <class Real>
  void read_block(Index row, Index col, View<Real> out) const {
    const Index run = layout_.col_stride == 1 ? out.cols : 1;
    for (Index r = 0; r < out.rows; ++r) {
      for (Index c = 0; c < out.cols; c += run) {
        const Index at = (row + r) * layout_.row_stride + (col + c) * layout_.col_stride;
        convert_numbers(layout_.type,
                        static_cast<const std::byte*>(layout_.data) + at * layout_.type.bytes, run,
                        &out(r, c));
      }
    }
  }

  Index resident_bytes() const override { return rows() * cols() * layout_.type.bytes; }
  std::optional<MemoryLayout> memory() const override { return layout_; }
  Index rows_worth_reading_through() const override { return 0; }

 private:
  MemoryLayout layout_;
  std::shared_ptr<const void> owner_;
};

class StoredRows : public RowSourceOf<StoredRows> {
 public:
  StoredRows(Index rows, Index cols, NumberType type, ByteSource bytes)
      : RowSourceOf(rows, cols), type_(type), bytes_(std::move(bytes)) {}

  template <class Real>
  void read_block(Index row, Index col, View<Real> out) const {
    const Index run = out.cols == cols() ? out.rows : 1;  // rows that are adjacent in the file
    const Index row_bytes = out.cols * type_.bytes;
    const bool lands_as_stored =
        type_ == NumberType::of<Real>() && (run == 1 || out.stride == out.cols);
    const auto buffer =
        std::make_unique_for_overwrite<std::byte[]>(lands_as_stored ? 0 : run * row_bytes);
    for (Index first = 0; first < out.rows; first += run) {
      const Index offset = ((row + first) * cols() + col) * type_.bytes;
      if (lands_as_stored) {
        bytes_.read(offset, run * row_bytes, out.row(first));
        continue;
      }
      bytes_.read(offset, run * row_bytes, buffer.get());
      for (Index r = 0; r < run; ++r) {
        convert_numbers(type_, buffer.get() + r * row_bytes, out.cols, out.row(first + r));
      }
    }
  }

  Index resident_bytes() const override { return bytes_.resident_bytes(); }

 private:
  NumberType type_;
  ByteSource bytes_;
};

class TransposedRows : public RowSourceOf<TransposedRows> {
 public:
  explicit TransposedRows(SharedRows original)
      : RowSourceOf(original->cols(), original->rows()), original_(std::move(original)) {}

  const SharedRows& original() const { return original_; }

  template <class Real>
  void read_block(Index row, Index col, View<Real> out) const {
    const Index band = std::min(out.cols, std::max<Index>(original_->rows_per_read(), 32));
    std::vector<Real> buffer(band * out.rows);
    for (Index first = 0; first < out.cols; first += band) {
      const View<Real> block{buffer.data(), std::min(band, out.cols - first), out.rows, out.rows};
      original_->read(col + first, row, block);
      for (Index r = 0; r < out.rows; ++r) {
        for (Index c = 0; c < block.rows; ++c) out(r, first + c) = block(c, r);
      }
    }
  }

  Index resident_bytes() const override { return original_->resident_bytes(); }
  // Every column costs a read of its own, so each should fetch many rows.
  Index rows_per_read() const override {
    return std::clamp<Index>((Index{1} << 21) / (cols() + 1), 1, 2048);
  }
  Index rows_worth_reading_through() const override { return original_->memory() ? 16 : 1024; }

 private:
  SharedRows original_;
};

class PickedColumns : public RowSourceOf<PickedColumns> {
 public:
  PickedColumns(SharedRows original, std::vector<Index> columns)
      : RowSourceOf(original->rows(), std::ssize(columns)),
        original_(std::move(original)),
        columns_(std::move(columns)) {}

  template <class Real>
  void read_block(Index row, Index col, View<Real> out) const {
    std::vector<Real> buffer(out.rows * original_->cols());
    const View<Real> block{buffer.data(), out.rows, original_->cols(), original_->cols()};
    original_->read(row, 0, block);
    for (Index r = 0; r < out.rows; ++r) {
      for (Index c = 0; c < out.cols; ++c) out(r, c) = block(r, columns_[col + c]);
    }
  }

  Index resident_bytes() const override { return original_->resident_bytes(); }
  Index rows_per_read() const override { return original_->rows_per_read(); }
  Index rows_worth_reading_through() const override {
    return original_->rows_worth_reading_through();
  }

 private:
  SharedRows original_;
  std::vector<Index> columns_;
};

class StackedRows : public RowSourceOf<StackedRows> {
 public:
  StackedRows(Index rows, std::vector<SharedRows> parts)
      : RowSourceOf(rows, parts.front()->cols()), parts_(std::move(parts)) {}

  template <class Real>
  void read_block(Index row, Index col, View<Real> out) const {
    Index start = 0;
    for (const SharedRows& part : parts_) {
      const Index first = std::max(row, start);
      const Index end = std::min(row + out.rows, start + part->rows());
      if (first < end) part->read(first - start, col, out.row_range(first - row, end - first));
      start += part->rows();
    }
  }

  Index resident_bytes() const override {
    Index bytes = 0;
    for (const SharedRows& part : parts_) bytes += part->resident_bytes();
    return bytes;
  }
  Index rows_per_read() const override { return parts_.front()->rows_per_read(); }

 private:
  std::vector<SharedRows> parts_;
};

}  // namespace

SharedRows rows_in_memory(Index rows, Index cols, MemoryLayout layout,
                          std::shared_ptr<const void> owner) {
  if (layout.row_stride == 1 && layout.col_stride != 1) {
    std::swap(layout.row_stride, layout.col_stride);
    return transpose(std::make_shared<MemoryRows>(cols, rows, layout, std::move(owner)));
  }
  return std::make_shared<MemoryRows>(rows, cols, layout, std::move(owner));
}

SharedRows rows_in_bytes(Index rows, Index cols, NumberType type, ByteSource bytes) {
  return std::make_shared<StoredRows>(rows, cols, type, std::move(bytes));
}

SharedRows transpose(const SharedRows& source) {
  const auto* transposed = dynamic_cast<const TransposedRows*>(source.get());
  return transposed != nullptr ? transposed->original() : std::make_shared<TransposedRows>(source);
}

SharedRows pick_columns(SharedRows source, std::vector<Index> columns) {
  return std::make_shared<PickedColumns>(std::move(source), std::move(columns));
}

SharedRows stack_rows(std::vector<SharedRows> sources) {
  Index rows = 0;
  for (const SharedRows& source : sources) rows += source->rows();
  return std::make_shared<StackedRows>(rows, std::move(sources));
}

template <class Real>
void read_rows(const RowSource& source, Index first, View<Real> out) {
  if (out.size() == 0) return;
  parallel_ranges(out.rows, source.rows_per_read(), [&](Index start, Index count) {
    source.read(first + start, 0, out.row_range(start, count));
  });
}

template void read_rows(const RowSource&, Index, View<float>);
template void read_rows(const RowSource&, Index, View<double>);

}  // namespace wac
