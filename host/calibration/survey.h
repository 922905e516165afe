#pragma once

#include "host/calibration/softmax.h"

namespace wac {

// How far each class (a row) is predicted to lie from each other. Of many classes it has a sample:
// a column for some, and a row for the first of those.
struct Separations {
  MatrixOf<float> distances;
  Index classes = 0;
};

// A field survey rehearsed on the seen classes: raw scores of held-out photos, from a fit in which
// some classes had few photos and some none. It has a column per seen class.
struct Survey : LabelledScores {
  Vector shots;                  // that the fit had of each class
  std::vector<Index> text_only;  // the classes with none, but with a description
  Separations separations;       // of those
};

// The shots to give each class in each of `count` surveys, of those that are available.
std::vector<Vector> plan_surveys(const Vector& available, Index count, std::uint64_t seed);

}  // namespace wac
