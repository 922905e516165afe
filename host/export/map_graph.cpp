#include "host/export/map_graph.h"

#include <numeric>

#include "host/images/fit_map.h"
#include "kernels/gram.h"

namespace wac {
namespace {

Symbolic prepared(const FeatureMap& part, Symbolic array) {
  if (part.normalize) array = array.unit_rows();
  return part.projection.size() == 0 ? array : array.affine(part.projection);
}

Symbolic squared_distances(const Symbolic& rows, const Matrix& basis, bool is_double) {
  const double noise =
      is_double ? DistanceKernel<double, true>::kNoise : DistanceKernel<float, true>::kNoise;
  const Symbolic own = (rows * rows).row_sums();
  const Symbolic lengths = own + rows.constant(basis.rowwise().squaredNorm().transpose());
  return (lengths - rows.products(basis) * 2.0).zero_below(lengths * noise);
}

// One array's share of the row, before its weight.
Symbolic part_graph(const Context& context, const ImageMap& map, std::size_t p,
                    const Symbolic& array) {
  const FeatureMap& part = map.parts[p];
  Matrix basis;
  if (map.compares_with_basis()) {
    array.require_room_for(map.basis.rows(), part.prepared_cols());
    basis = map_alone(context, part, ImageKernel::kNone, map.basis.part(p));
  }
  const auto distances = [&] {
    return squared_distances(prepared(part, array), basis, map.is_double);
  };
  switch (map.kernel) {
    case ImageKernel::kNone:
      return prepared(part, array);
    case ImageKernel::kLinear:
      return prepared(part, array).products(basis) * part.gamma;
    case ImageKernel::kCosine:
      for (auto row : basis.rowwise()) row.stableNormalize();
      return prepared(part, array).unit_rows().products(basis) * part.gamma;
    case ImageKernel::kRbf:
      return (distances() * -part.gamma).exp();
    case ImageKernel::kExponential:
      return (distances().sqrt() * -part.gamma).exp();
    case ImageKernel::kPrecomputed:
      break;
  }
  return array.cols() == map.cols() - 1 ? array : array.columns(map.gram_columns);
}

}  // namespace

Symbolic map_graph(const Context& context, const ImageMap& map,
                   const std::vector<Symbolic>& arrays) {
  if (arrays.size() == 1) return part_graph(context, map, 0, arrays.front());
  const bool has_kernel = map.kernel != ImageKernel::kNone;
  std::vector<Symbolic> terms;
  for (std::size_t p = 0; p < arrays.size(); ++p) {
    const double weight = map.parts[p].weight;
    terms.push_back(part_graph(context, map, p, arrays[p]) *
                    (has_kernel ? weight : std::sqrt(weight)));
  }
  return has_kernel ? std::accumulate(terms.begin() + 1, terms.end(), terms.front())
                    : Symbolic::side_by_side(terms);
}

}  // namespace wac
