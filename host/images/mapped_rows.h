#pragma once

#include "host/core/ranks.h"
#include "host/images/layout.h"
#include "host/images/mapper.h"
#include "host/solvers/image_rows.h"

namespace wac {

// A share of some images' rows, mapped at first use and kept as far as the layout allows.
template <class Real>
class MappedRows final : public ImageRows<Real> {
 public:
  MappedRows(Backend& backend, Mapper<Real>& mapper, Images images, Share share,
             const Layout& layout, bool is_whole_basis)
      : ImageRows<Real>(share.count, mapper.map().cols(), layout.tile_rows),
        backend_(backend),
        mapper_(mapper),
        images_(std::move(images)),
        first_(share.first),
        cached_rows_(layout.cached_rows >= share.count
                         ? share.count
                         : layout.cached_rows / this->tile_rows() * this->tile_rows()),
        is_cached_basis_(is_whole_basis && cached_rows_ == images_.rows()) {}

  // Whether cached() is all of the basis images' rows.
  bool is_cached_basis() const { return is_cached_basis_; }

  View<const Real> cached() {
    if (cache_.data == nullptr) {
      cache_ = {backend_, cached_rows_, this->cols(), "the image Gram matrix"};
      is_cached_basis_ ? mapper_.apply_to_basis(cache_) : mapper_.apply(images_, first_, cache_);
    }
    return cache_;
  }

  View<const Real> tile(Index tile) override {
    const Index first = tile * this->tile_rows();
    if (first < cached_rows_) return cached().row_range(first, this->rows_in(tile));
    if (spare_.data == nullptr)
      spare_ = {backend_, this->tile_rows(), this->cols(), "a tile of images"};
    const View<Real> rows = spare_.row_range(0, this->rows_in(tile));
    mapper_.apply(images_, first_ + first, rows);
    return rows;
  }

  // out = tile * classifiers'
  void score(Index tile_number, In<Real> classifiers, View<Real> out) {
    const Index first = tile_number * this->tile_rows();
    if (first >= cached_rows_ && mapper_.map().only_normalizes())
      return mapper_.score_unmapped(images_, first_ + first, classifiers, out);
    multiply_rows(backend_, tile(tile_number), classifiers, out);
  }

 private:
  Backend& backend_;
  Mapper<Real>& mapper_;
  Images images_;
  Index first_;
  Index cached_rows_;
  bool is_cached_basis_;
  Buffer<Real> cache_;
  Buffer<Real> spare_;
};

}  // namespace wac
