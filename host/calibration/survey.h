#pragma once

#include "host/calibration/softmax.h"

namespace wac {

// How far each class (a row) is predicted to lie from each other. Of many classes it has a sample:
// a column for some, and a row for the first of those.
struct Separations {
  MatrixOf<float> distances;
  Index classes = 0;
};

struct Scale {
  double mean = 0;
  double spread = 1;
};

// A method's scores shift and stretch with the photos and classes that it is fitted to. So each fit
// is measured in the same way, on some of its own photos: by their classes' classifiers, and by
// classifiers written from the descriptions of some of them.
struct Scales {
  Scale photographed;
  Scale text_only;

  // The columns are so many seen classes, and then so many written ones.
  static Scales of(const Scores& scores, Index seen, Index written);
};

// A field survey rehearsed on the seen classes: raw scores of held-out photos, from a fit in which
// some classes had few photos and some none. It has a column per seen class.
struct Survey : LabelledScores {
  Scales scales;
  Vector shots;                  // that the fit had of each class
  std::vector<Index> text_only;  // the classes with none, but with a description
  Separations separations;       // of those
};

// The shots to give each class in each of `count` surveys, of those that are available.
// `thins` also rehearses classes with a photo or three, for a model that may get such classes
// later.
std::vector<Vector> plan_surveys(const Vector& available, Index count, bool thins,
                                 std::uint64_t seed);

}  // namespace wac
