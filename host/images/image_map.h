#pragma once

#include <string>

#include "host/core/keys.h"
#include "host/images/images.h"

namespace wac {

enum class ImageKernel { kNone, kLinear, kCosine, kRbf, kExponential, kPrecomputed };

struct ImageOptions {
  enum class Precision { kSingle, kDouble };
  enum class Mkl { kAlignment, kBucak };

  Precision precision = Precision::kSingle;
  ImageKernel kernel = ImageKernel::kNone;
  double bandwidth = 1;
  std::optional<double> gamma;
  std::optional<bool> normalize;
  Index pca = 0;
  std::optional<Index> landmarks;
  Mkl mkl = Mkl::kAlignment;

  auto operator<=>(const ImageOptions&) const = default;
  bool is_double() const { return precision == Precision::kDouble; }
  bool normalizes() const { return normalize.value_or(kernel != ImageKernel::kLinear); }
  void declare(Keys& keys) {
    keys.add("precision", precision, "of the matrices; sums are always double",
             one_of("single|double"));
    keys.add("image_kernel", kernel, "none uses the features themselves",
             one_of("none|linear|cosine|rbf|exponential|precomputed"));
    keys.add("image_bandwidth", bandwidth, "as a multiple of the images' mean (squared) distance",
             kPositive);
    keys.add("image_gamma", gamma, "the kernel's own factor, in place of image_bandwidth",
             kPositive);
    keys.add("normalize", normalize, "scale each image's features to unit length");
    keys.add("pca", pca, "principal components to keep; 0 keeps the features");
    keys.add("landmarks", landmarks, "images that carry a kernel classifier; 0 is all");
    keys.add("mkl", mkl, "how several arrays are weighted; bucak also tunes each one's bandwidth",
             one_of("alignment|bucak"));
  }
};

// How one of the images' arrays is prepared and compared.
struct FeatureMap {
  Index input_cols = 0;
  bool normalize = false;
  Matrix projection;                  // a row per principal axis, then its offset; empty for none
  double gamma = 1;                   // the kernel's own factor
  double weight = 1;                  // among the arrays
  std::vector<std::string> headings;  // of the columns, if they had any

  Index prepared_cols() const { return projection.size() == 0 ? input_cols : projection.rows(); }
};

// Turns an image into the row that every classifier multiplies: its prepared features side by
// side (kNone), or the weighted sum of its kernels with each basis image. A 1 ends the row.
struct ImageMap {
  ImageKernel kernel = ImageKernel::kNone;
  bool is_double = false;
  std::vector<FeatureMap> parts;
  // The training images, or the landmarks among them. They also are the negatives of the QPs.
  Images basis;
  std::vector<Index> gram_columns;  // kPrecomputed: the basis images' columns

  bool compares_with_basis() const {
    return kernel != ImageKernel::kNone && kernel != ImageKernel::kPrecomputed;
  }
  bool only_normalizes() const {
    return kernel == ImageKernel::kNone && parts.size() == 1 && parts[0].normalize &&
           parts[0].projection.size() == 0;
  }
  Index cols() const;
  Index input_cols() const;  // of all arrays together
  // The images with their columns in the order of training, where both have headings. An
  // InputError unless they are of the kind that the map was made for.
  Images aligned(const Images& images) const;
  // The reverse of Images::load().
  Images images_from(MatrixOf<float> side_by_side) const;
};

}  // namespace wac
