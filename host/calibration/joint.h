#pragma once

#include "host/calibration/softmax.h"
#include "kernels/backend.h"

namespace wac {

// Batches up to this size say too little about the classes, and are left as they are.
constexpr Index kLargestUnrefinedBatch = 20;

// Refines the written classes together on the unlabelled images: soft k-means on the sphere,
// anchored at the written classifiers. Nothing is assumed about the classes' sizes.
//
// `images` and `directions` are rows in one whitened space. `log_probabilities` has a column per
// written class, and each row keeps its total, the image's probability of being of any of them.
void refine_jointly(Backend& backend, Scores images, const Scores& directions,
                    ScoreBlock log_probabilities);

}  // namespace wac
