#include "host/images/fit_map.h"

#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/images/image_space.h"
#include "host/images/kernel_weights.h"
#include "host/images/sampling.h"

namespace wac {
namespace {

Matrix principal_axes(Backend& backend, Matrix sample, Index count) {
  const Vector mean = sample.colwise().mean();
  sample.rowwise() -= mean.transpose();
  Matrix projection(count, sample.cols() + 1);
  auto axes = projection.leftCols(sample.cols());
  // Decompose the smaller of the two products.
  if (sample.cols() <= sample.rows()) {
    axes = decompose(backend, sample.transpose() * sample)
               .vectors.bottomRows(count)
               .colwise()
               .reverse();
  } else {
    const Matrix mixes = decompose(backend, sample * sample.transpose())
                             .vectors.bottomRows(count)
                             .colwise()
                             .reverse();
    axes = mixes * sample;
    for (auto axis : axes.rowwise()) axis.normalize();
  }
  projection.rightCols(1) = -axes * mean;
  return projection;
}

// Makes the kernel's values follow the data's scale.
double usual_gamma(ImageKernel kernel, const Matrix& sample, double bandwidth) {
  const double squared_distance =
      2 * (sample.rowwise() - sample.colwise().mean().eval()).squaredNorm() / sample.rows();
  const double scale = kernel == ImageKernel::kRbf ? bandwidth * squared_distance
                       : kernel == ImageKernel::kExponential
                           ? bandwidth * std::sqrt(squared_distance)
                           : sample.squaredNorm() / sample.rows();
  return scale > 0 ? 1 / scale : 1;
}

FeatureMap fit_feature_map(const Context& context, const Images& images, const Labels& labels,
                           const ImageOptions& options) {
  const ImageKernel kernel = options.kernel;
  const Array& array = images.parts().front();
  FeatureMap part{.input_cols = array.cols(), .headings = array.column_names()};
  if (kernel == ImageKernel::kPrecomputed) return part;
  part.normalize = options.normalizes();
  const auto prepared = [&](Index count) {
    return map_alone(context, part, ImageKernel::kNone,
                     images.select(sample_rows(labels, count, context.run.seed)));
  };
  if (const Index axes = options.pca; axes > 0) {
    require_room_for_pca(axes, array);
    part.projection = principal_axes(context.backend, prepared(kPcaSample), axes);
  }
  if (options.gamma) {
    part.gamma = *options.gamma;
  } else if (kernel != ImageKernel::kNone && kernel != ImageKernel::kCosine) {
    part.gamma = usual_gamma(kernel, prepared(kKernelSample / 2), options.bandwidth);
  }
  return part;
}

}  // namespace

Matrix map_alone(const Context& context, const FeatureMap& part, ImageKernel kernel,
                 const Images& sample) {
  const ImageMap map{kernel, true, {part}, sample, sample.gram_columns()};
  const Layout layout{.tile_rows = kBlockImages, .cached_rows = 0};
  return ImageSpace::make(context, map, sample, {}, layout, ImageSpace::Role::kOther)
      ->rows()
      .leftCols(map.cols() - 1);
}

void require_room_for_pca(Index axes, const Array& array) {
  const Index most = std::min({array.cols(), array.rows() - 1, kPcaSample - 1});
  if (axes > most)
    throw InputError("pca is {}, but {} allows at most {}", axes, array.name(), most);
}

ImageMap fit_image_map(const Context& context, const Images& images, const Labels& labels,
                       const ImageOptions& options, Index basis_size) {
  const Context alone = context.alone(null_monitor());
  ImageMap map{options.kernel, options.is_double()};
  if (basis_size > 0) map.basis = images.select(sample_rows(labels, basis_size, context.run.seed));
  map.gram_columns = map.basis.gram_columns();
  for (std::size_t p = 0; p < images.parts().size(); ++p) {
    map.parts.push_back(fit_feature_map(alone, images.part(p), labels, options));
  }
  const bool is_bucak = options.mkl == ImageOptions::Mkl::kBucak;
  const bool tunes_bandwidths =
      is_bucak && !options.gamma &&
      (map.kernel == ImageKernel::kRbf || map.kernel == ImageKernel::kExponential);
  if (map.parts.size() == 1 && !tunes_bandwidths) return map;

  const std::vector<Index> sample = sample_rows(labels, kKernelSample, context.run.seed);
  const Labels sampled = pick(labels, sample);
  const ImageKernel kernel = map.kernel == ImageKernel::kNone ? ImageKernel::kLinear : map.kernel;
  std::vector<Matrix> grams;
  for (std::size_t p = 0; p < map.parts.size(); ++p) {
    FeatureMap part = map.parts[p];
    if (map.kernel == ImageKernel::kNone) part.gamma = 1;
    grams.push_back(map_alone(alone, part, kernel, images.part(p).select(sample)));
    if (!tunes_bandwidths) continue;
    const double factor = cross_validated_gamma_factor(grams[p], sampled);
    map.parts[p].gamma *= factor;
    grams[p] = grams[p].array().pow(factor);
  }
  const Vector weights = is_bucak ? worst_class_kernel_weights(alone, grams, sampled)
                                  : aligned_kernel_weights(alone, std::move(grams), sampled);
  for (std::size_t p = 0; p < map.parts.size(); ++p) map.parts[p].weight = weights(p);
  return map;
}

}  // namespace wac
