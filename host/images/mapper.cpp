#include "host/images/mapper.h"

namespace wac {
namespace {

template <class Real, class Visit>
void in_few_rows(View<Real> rows, Visit visit) {
  for_each_block(rows.rows, kMappedAtOnce,
                 [&](Index first, Index count) { visit(first, rows.row_range(first, count)); });
}

}  // namespace

template <class Real>
Mapper<Real>::Mapper(Backend& backend, ImageMap map)
    : backend_(backend),
      map_(std::move(map)),
      parts_(map_.parts.size()),
      per_row_(backend, kMappedAtOnce, "row lengths"),
      sums_(backend, kMappedAtOnce, "row lengths"),
      gram_columns_(to_device(backend, map_.gram_columns, "Gram columns")) {
  for (std::size_t p = 0; p < parts_.size(); ++p) {
    Part& part = parts_[p];
    part.projection = to_device<Real>(backend, map_.parts[p].projection, "principal axes");
    if (!map_.compares_with_basis()) continue;
    part.basis = {backend, map_.basis.rows(), map_.parts[p].prepared_cols(), "the basis images"};
    part.basis_squared_lengths = {backend, map_.basis.rows(), "the basis images' lengths"};
    in_few_rows(part.basis.view(), [&](Index first, View<Real> rows) {
      prepare(p, map_.basis.parts()[p], first, rows);
      measure(backend_, rows, sums_.data, part.basis_squared_lengths.data + first);
    });
  }
}

template <class Real>
View<Real> Mapper<Real>::scratch(Buffer<Real>& storage, Index rows, Index cols, const char* label) {
  const Index stride = Buffer<Real>::aligned_stride(cols);
  if (storage.cols < rows * stride) {
    storage = {};
    storage = {backend_, rows * stride, label};
  }
  return {storage.data, rows, cols, stride};
}

// On a GPU the upload returns at once, so the next rows are read while these are worked on.
template <class Real>
void Mapper<Real>::read(const Array& array, Index first, View<Real> out) {
  if (backend_.shares_host_memory()) return array.read(first, out);
  staging_.resize(out.rows, out.cols);
  array.read(first, view_of(staging_));
  upload(backend_, view_of(staging_), out);
}

template <class Real>
void Mapper<Real>::scale_to_unit_length(View<Real> rows) {
  backend_.for_each_team(rows.rows, ScaleToUnitLength<Real>{rows});
}

template <class Real>
void Mapper<Real>::prepare(std::size_t part, const Array& array, Index first, View<Real> out) {
  const Index cols = array.cols();
  const bool is_projected = parts_[part].projection.size() > 0;
  const View<Real> raw = is_projected ? scratch(raw_, out.rows, cols + 1, "image features") : out;
  read(array, first, raw.col_range(0, cols));
  if (map_.parts[part].normalize) scale_to_unit_length(raw.col_range(0, cols));
  if (is_projected) {
    fill(backend_, raw.col_range(cols, 1), 1);
    multiply_rows(backend_, raw, parts_[part].projection, out);
  }
  const bool is_unit = map_.parts[part].normalize && !is_projected;
  if (map_.kernel == ImageKernel::kCosine && !is_unit) scale_to_unit_length(out);
}

template <class Real>
void Mapper<Real>::finish_kernel(std::size_t part, View<Real> products,
                                 const Real* squared_lengths) {
  const Real* basis_lengths = parts_[part].basis_squared_lengths.data;
  const auto gamma = static_cast<Real>(map_.parts[part].gamma);
  if (map_.kernel == ImageKernel::kRbf) {
    for_each(backend_, products, RbfKernel<Real>{products, squared_lengths, basis_lengths, gamma});
  } else if (map_.kernel == ImageKernel::kExponential) {
    for_each(backend_, products,
             ExponentialKernel<Real>{products, squared_lengths, basis_lengths, gamma});
  } else if (gamma != 1) {
    scale(backend_, products, gamma);
  }
}

template <class Real>
template <class Compute>
void Mapper<Real>::sum_parts(View<Real> out, Compute compute) {
  compute(0, out);
  for (std::size_t p = 1; p < parts_.size(); ++p) {
    const View<Real> term = scratch(term_, out.rows, out.cols, "one array's kernel");
    compute(p, term);
    const auto so_far = static_cast<Real>(p == 1 ? map_.parts[0].weight : 1);
    for_each(backend_, out,
             Blend<Real>{so_far, out, static_cast<Real>(map_.parts[p].weight), term, out});
  }
}

template <class Real>
void Mapper<Real>::apply_to_few(const Images& images, Index first, View<Real> out) {
  if (map_.kernel == ImageKernel::kNone) {
    for (Index p = 0, col = 0; p < std::ssize(parts_); col += map_.parts[p++].prepared_cols()) {
      const View<Real> own = out.col_range(col, map_.parts[p].prepared_cols());
      prepare(p, images.parts()[p], first, own);
      if (parts_.size() > 1) scale(backend_, own, std::sqrt(map_.parts[p].weight));
    }
    return;
  }
  sum_parts(out, [&](std::size_t p, View<Real> values) {
    const Array& array = images.parts()[p];
    if (map_.compares_with_basis()) {
      const View<Real> rows = scratch(prepared_, out.rows, parts_[p].basis.cols, "image features");
      prepare(p, array, first, rows);
      measure(backend_, rows, sums_.data, per_row_.data);
      multiply_rows(backend_, rows, parts_[p].basis, values);
      finish_kernel(p, values, per_row_.data);
    } else if (values.cols == array.cols()) {
      read(array, first, values);
    } else {
      const View<Real> rows = scratch(raw_, out.rows, array.cols(), "Gram rows");
      read(array, first, rows);
      for_each(backend_, values, GatherColumns<Real>{rows, gram_columns_.data, values});
    }
  });
}

template <class Real>
void Mapper<Real>::apply(const Images& images, Index first, View<Real> out) {
  const Index cols = map_.cols() - 1;
  in_few_rows(out.col_range(0, cols),
              [&](Index done, View<Real> rows) { apply_to_few(images, first + done, rows); });
  fill(backend_, out.col_range(cols, out.cols - cols), 1);
}

template <class Real>
void Mapper<Real>::apply_to_basis(View<Real> out) {
  if (!map_.compares_with_basis() || parts_.size() > 1) return apply(map_.basis, 0, out);
  const View<Real> gram = out.col_range(0, out.rows);
  backend_.algebra<Real>().multiply_by_self(parts_[0].basis, Transpose::kNo, gram, 0);
  finish_kernel(0, gram, parts_[0].basis_squared_lengths.data);
  fill(backend_, out.col_range(out.rows, out.cols - out.rows), 1);
}

template <class Real>
void Mapper<Real>::score_unmapped(const Images& images, Index first, In<Real> classifiers,
                                  View<Real> out) {
  const Array& array = images.parts().front();
  const View<const Real> in_place =
      backend_.shares_host_memory() ? array.in_memory<Real>() : View<const Real>();
  const View<Real> biases = scratch(term_, 1, classifiers.rows, "biases");
  copy(backend_, classifiers.col_range(array.cols(), 1),
       View<Real>{biases.data, biases.cols, 1, 1});
  in_few_rows(out, [&](Index done, View<Real> scores) {
    const auto read_rows = [&]() -> View<const Real> {
      const View<Real> storage = scratch(raw_, scores.rows, array.cols(), "image features");
      read(array, first + done, storage);
      return storage;
    };
    const View<const Real> rows =
        in_place.data != nullptr ? in_place.row_range(first + done, scores.rows) : read_rows();
    backend_.sum_rows(rows.rows, rows.cols, RowProducts<Real>{rows, rows}, sums_.data);
    // Reading names the place of a value that is not finite.
    const auto is_finite = [](const Sums& sums) { return std::isfinite(sums.first); };
    if (in_place.data != nullptr && !std::all_of(sums_.data, sums_.data + rows.rows, is_finite))
      read_rows();
    multiply_rows(backend_, rows, classifiers.col_range(0, rows.cols), scores);
    backend_.for_each(1, rows.rows, InverseLengths<Real>{sums_.data, per_row_.data});
    for_each(backend_, scores, ScoreUnitRows<Real>{scores, per_row_.data, biases.data});
  });
}

template class Mapper<float>;
template class Mapper<double>;

}  // namespace wac
