// What scoring needs of a model made by `auto`, whose classifiers give calibrated logits.
#pragma once

#include "host/calibration/calibration.h"
#include "host/methods/method.h"

namespace wac {

Gate gate_of(const Learnt& learnt);

// Classifiers whose scores are an image's whitened coordinates.
Matrix whitener_of(const Learnt& learnt, Index cols);

// The classifiers' directions in those coordinates, of unit length.
Scores whitened_directions(const Learnt& learnt, const Matrix& classifiers);

}  // namespace wac
