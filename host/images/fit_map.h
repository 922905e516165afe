#pragma once

#include "host/device/context.h"
#include "host/images/image_map.h"

namespace wac {

// Images that principal axes, and bandwidths and kernel weights, are estimated from.
constexpr Index kPcaSample = 4096;
constexpr Index kKernelSample = 1024;

void require_room_for_pca(Index axes, const Array& array);

// The map that the options ask for, on `basis_size` of the training images (0 for no basis).
ImageMap fit_image_map(const Context& context, const Images& images, const Labels& labels,
                       const ImageOptions& options, Index basis_size);

}  // namespace wac
