#pragma once

#include "host/device/operations.h"
#include "host/images/image_map.h"

namespace wac {

// Images that a Mapper prepares at once.
constexpr Index kMappedAtOnce = 2048;

// An ImageMap on the device: it builds Gram matrices there.
template <class Real>
class Mapper {
 public:
  Mapper(Backend& backend, ImageMap map);

  const ImageMap& map() const { return map_; }

  // Maps out.rows images from `first`. The final 1 is left out if `out` has no column for it.
  void apply(const Images& images, Index first, View<Real> out);
  // The same for the basis images, at half the cost where the result is symmetric.
  void apply_to_basis(View<Real> out);

  // Where the map only scales rows to unit length, their scores can be scaled instead, and
  // features in memory need not even be copied.
  void score_unmapped(const Images& images, Index first, In<Real> classifiers, View<Real> out);

 private:
  struct Part {
    Buffer<Real> projection;
    Buffer<Real> basis;
    Buffer<Real> basis_squared_lengths;
  };

  // A view of `storage`, which grows to fit.
  View<Real> scratch(Buffer<Real>& storage, Index rows, Index cols, const char* label);
  void read(const Array& array, Index first, View<Real> out);
  void prepare(std::size_t part, const Array& array, Index first, View<Real> out);
  void scale_to_unit_length(View<Real> rows);
  void apply_to_few(const Images& images, Index first, View<Real> out);
  // Has each part write its kernel values, and leaves their weighted sum in `out`.
  template <class Compute>
  void sum_parts(View<Real> out, Compute compute);
  void finish_kernel(std::size_t part, View<Real> products, const Real* squared_lengths);

  Backend& backend_;
  ImageMap map_;
  std::vector<Part> parts_;
  MatrixOf<Real> staging_;
  Buffer<Real> raw_;
  Buffer<Real> prepared_;
  Buffer<Real> term_;
  Buffer<Real> per_row_;
  Buffer<Sums> sums_;
  Buffer<Index> gram_columns_;
};

}  // namespace wac
