#pragma once

#include "host/device/context.h"
#include "host/images/image_map.h"

namespace wac {

// Images that principal axes, and bandwidths and kernel weights, are estimated from.
constexpr Index kPcaSample = 4096;
constexpr Index kKernelSample = 1024;

// The rows of one array alone, without their final 1, with those images as the basis.
Matrix map_alone(const Context& context, const FeatureMap& part, ImageKernel kernel,
                 const Images& sample);

void require_room_for_pca(Index axes, const Array& array);

// The map that the options ask for, on `basis_size` of the training images (0 for no basis).
ImageMap fit_image_map(const Context& context, const Images& images, const Labels& labels,
                       const ImageOptions& options, Index basis_size);

}  // namespace wac
