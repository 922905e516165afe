#include "host/images/image_map.h"

#include "host/core/error.h"
#include "host/io/names.h"

namespace wac {

Index ImageMap::cols() const {
  if (kernel == ImageKernel::kPrecomputed) return std::ssize(gram_columns) + 1;
  if (compares_with_basis()) return basis.rows() + 1;
  Index total = 1;
  for (const FeatureMap& part : parts) total += part.prepared_cols();
  return total;
}

Index ImageMap::input_cols() const {
  Index total = 0;
  for (const FeatureMap& part : parts) total += part.input_cols;
  return total;
}

Images ImageMap::images_from(MatrixOf<float> side_by_side) const {
  if (side_by_side.rows() == 0) return {};
  std::vector<Array> arrays;
  for (Index col = 0; const FeatureMap& part : parts) {
    MatrixOf<float> own;
    if (parts.size() == 1) own.swap(side_by_side);
    if (parts.size() > 1) own = side_by_side.middleCols(col, part.input_cols);
    arrays.push_back(Array::own(std::move(own), "exemplars"));
    col += part.input_cols;
  }
  return {std::move(arrays),
          kernel == ImageKernel::kPrecomputed ? Images::Kind::kGram : Images::Kind::kFeatures};
}

Images ImageMap::aligned(const Images& images) const {
  const bool wants_gram = kernel == ImageKernel::kPrecomputed;
  if (wants_gram != (images.kind() == Images::Kind::kGram)) {
    throw InputError("the model was trained on {}, and needs the same of new images",
                     wants_gram ? "an image Gram matrix" : "features");
  }
  if (images.parts().size() != parts.size()) {
    throw InputError("the model was trained on {} array(s) per image, but {} are given",
                     parts.size(), images.parts().size());
  }
  std::vector<Array> arrays = images.parts();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Array& array = arrays[i];
    const std::vector<Index> order =
        match_columns(parts[i].headings, array.column_names(), array.name());
    if (!order.empty()) array = array.select_columns(order);
    if (array.cols() != parts[i].input_cols) {
      throw InputError("{} has {} columns, but the model needs {}{}", array.name(), array.cols(),
                       parts[i].input_cols, wants_gram ? ", one per training image" : "");
    }
  }
  return {std::move(arrays), images.kind()};
}

}  // namespace wac
