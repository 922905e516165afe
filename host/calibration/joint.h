#pragma once

#include "host/core/matrix.h"
#include "kernels/backend.h"

namespace wac {

// Batches up to this size say too little about the classes, and are left as they are.
constexpr Index kLargestUnrefinedBatch = 20;
constexpr int kJointRounds = 10;

// Refines the written classes together on the unlabelled images: soft k-means on the sphere,
// anchored at the written classifiers. Nothing is assumed about the classes' sizes.
//
// `images` and `directions` are rows in one whitened space. `written` holds log-probabilities among
// the written classes. An image counts as far as `origins` make it likely to be of one of them.
void refine_jointly(Backend& backend, View<float> images, const Matrix& directions,
                    In<float> origins, View<float> written);

}  // namespace wac
