#include "host/io/array.h"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/core/parallel.h"
#include "host/io/row_source.h"

namespace wac {
namespace {

template <class Real>
SharedRows owned_rows(MatrixOf<Real> values) {
  const auto owner = std::make_shared<const MatrixOf<Real>>(std::move(values));
  return rows_in_memory(owner->rows(), owner->cols(),
                        {owner->data(), NumberType::of<Real>(), owner->cols(), 1}, owner);
}

}  // namespace

Array::Array(std::shared_ptr<const RowSource> source, std::string name)
    : source_(std::move(source)), name_(std::move(name)) {}

Array Array::own(MatrixOf<float> values, std::string name) {
  return {owned_rows(std::move(values)), std::move(name)};
}

Array Array::own(Matrix values, std::string name) {
  return {owned_rows(std::move(values)), std::move(name)};
}

Array Array::borrow(const void* data, Element element, Index rows, Index cols, Index row_stride,
                    Index col_stride, std::string name) {
  const Index bytes = element == Element::kFloat16 ? 2 : element == Element::kFloat32 ? 4 : 8;
  const MemoryLayout layout{data, {NumberType::kFloat, bytes}, row_stride, col_stride};
  return {rows_in_memory(rows, cols, layout, nullptr), std::move(name)};
}

Index Array::rows() const {
  if (selection_) return std::ssize(*selection_);
  return source_ ? source_->rows() : 0;
}

Index Array::cols() const { return source_ ? source_->cols() : 0; }
const std::string& Array::name() const { return name_; }
Index Array::resident_bytes() const { return source_ ? source_->resident_bytes() : 0; }

const std::vector<std::string>& Array::column_names() const {
  static const std::vector<std::string> kNone;
  return column_names_ ? *column_names_ : kNone;
}

Array Array::with_column_names(std::vector<std::string> names) const {
  if (!names.empty() && std::ssize(names) != cols()) {
    throw InputError("{} has {} columns, but {} headings", name_, cols(), names.size());
  }
  Array named = *this;
  named.column_names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
  return named;
}

template <class Real>
void Array::require_finite(Index first_source_row, View<const Real> values) const {
  if (values.stride == values.cols && all_finite(values.data, values.size())) return;
  for (Index r = 0; r < values.rows; ++r) {
    const Real* row = values.row(r);
    if (all_finite(row, values.cols)) continue;
    const Index col =
        std::find_if(row, row + values.cols, [](Real x) { return !std::isfinite(x); }) - row;
    double stored = 0;
    source_->read(first_source_row + r, col, row_view(&stored, 1));
    const std::string what = std::isnan(stored) ? "NaN"
                             : std::isinf(stored)
                                 ? "infinite"
                                 : fmt::format("{}, too large for single precision", stored);
    throw InputError("{}: the value at row {}, column {} (counting from 0) is {}", name_,
                     first_source_row + r, col, what);
  }
}

// Visits the source in its own order, and fetches rows that lie close together in one read.
template <class Real>
void Array::read_selection(Index first, View<Real> out) const {
  struct WantedRow {
    Index in_source;
    Index in_output;
  };
  std::vector<WantedRow> wanted(out.rows);
  for (Index r = 0; r < out.rows; ++r) wanted[r] = {source_row(first + r), r};
  std::ranges::sort(wanted, {}, &WantedRow::in_source);

  const Index longest_read = source_->rows_per_read();
  const Index longest_step = source_->rows_worth_reading_through() + 1;
  parallel_ranges(out.rows, longest_read, [&](Index start, Index count) {
    std::vector<Real> buffer;
    for (Index begin = start, end = start; begin < start + count; begin = end) {
      const WantedRow head = wanted[begin];
      bool is_one_run = true;
      for (++end; end < start + count; ++end) {
        const Index step = wanted[end].in_source - wanted[end - 1].in_source;
        if (step > longest_step || wanted[end].in_source - head.in_source >= longest_read) break;
        is_one_run &= step == 1 && wanted[end].in_output == wanted[end - 1].in_output + 1;
      }
      const Index span = wanted[end - 1].in_source - head.in_source + 1;
      if (is_one_run) {
        source_->read(head.in_source, 0, out.row_range(head.in_output, span));
      } else {
        buffer.resize(std::max(std::ssize(buffer), span * out.cols));
        const View<Real> block{buffer.data(), span, out.cols, out.cols};
        source_->read(head.in_source, 0, block);
        for (Index i = begin; i < end; ++i) {
          std::copy_n(block.row(wanted[i].in_source - head.in_source), out.cols,
                      out.row(wanted[i].in_output));
        }
      }
      for (Index i = begin; i < end; ++i) {
        require_finite<Real>(wanted[i].in_source, out.row_range(wanted[i].in_output, 1));
      }
    }
  });
}

template <class Real>
void Array::read_checked(Index first, View<Real> out) const {
  if (first < 0 || first + out.rows > rows() || out.cols != cols()) {
    throw Failure("{}: cannot read {} x {} values from row {} of {} x {}", name_, out.rows,
                  out.cols, first, rows(), cols());
  }
  if (out.size() == 0) return;
  if (selection_) return read_selection(first, out);
  parallel_ranges(out.rows, source_->rows_per_read(), [&](Index start, Index count) {
    source_->read(first + start, 0, out.row_range(start, count));
    require_finite<Real>(first + start, out.row_range(start, count));
  });
}

void Array::read(Index first, View<float> out) const { read_checked(first, out); }
void Array::read(Index first, View<double> out) const { read_checked(first, out); }

Matrix Array::load() const {
  Matrix values = large_matrix<double>(rows(), cols());
  read(0, view_of(values));
  return values;
}

template <class Real>
View<const Real> Array::in_memory() const {
  const auto memory = source_ && !selection_ ? source_->memory() : std::nullopt;
  if (!memory || memory->type != NumberType::of<Real>() || memory->col_stride != 1 ||
      memory->row_stride < cols()) {
    return {};
  }
  return {static_cast<const Real*>(memory->data), rows(), cols(), memory->row_stride};
}

template View<const float> Array::in_memory() const;
template View<const double> Array::in_memory() const;

std::uint64_t Array::digest() const {
  // A sum of row hashes, each seeded with its place, does not depend on how rows are grouped.
  const Index grain = source_ ? source_->rows_per_read() : 1;
  std::vector<std::uint64_t> sums(divide_up(rows(), grain));
  parallel_ranges(rows(), grain, [&](Index first, Index count) {
    Matrix block(count, cols());
    read(first, view_of(block));
    for (Index r = 0; r < count; ++r) {
      sums[first / grain] += XXH64(view_of(block).row(r), cols() * sizeof(double), first + r);
    }
  });
  const Index shape[] = {rows(), cols()};
  return XXH64(shape, sizeof(shape), std::accumulate(sums.begin(), sums.end(), std::uint64_t{0}));
}

Array Array::select_rows(const std::vector<Index>& rows) const {
  auto selection = std::make_shared<std::vector<Index>>();
  selection->reserve(rows.size());
  for (const Index row : rows) {
    if (row < 0 || row >= this->rows()) throw Failure("{} has no row {}", name_, row);
    selection->push_back(source_row(row));
  }
  Array selected = *this;
  selected.selection_ = std::move(selection);
  return selected;
}

Array Array::select_columns(const std::vector<Index>& columns) const {
  for (const Index column : columns) {
    if (column < 0 || column >= cols()) throw Failure("{} has no column {}", name_, column);
  }
  Array selected = *this;
  if (source_) selected.source_ = pick_columns(source_, columns);
  return column_names().empty() ? selected
                                : selected.with_column_names(pick(column_names(), columns));
}

Array Array::transposed() const {
  if (!source_) return *this;
  return {transpose(selection_ ? owned_rows(load()) : source_), name_ + " (transposed)"};
}

Array Array::stack(const std::vector<Array>& arrays) {
  const Array& first = arrays.front();
  std::vector<SharedRows> sources;
  std::string name;
  for (const Array& array : arrays) {
    if (array.cols() != first.cols()) {
      throw InputError("{} has {} columns, but {} has {}", array.name(), array.cols(), first.name(),
                       first.cols());
    }
    sources.push_back(array.selection_ ? owned_rows(array.load()) : array.source_);
    name += (name.empty() ? "" : " + ") + array.name();
  }
  return Array(stack_rows(std::move(sources)), name).with_column_names(first.column_names());
}

}  // namespace wac
