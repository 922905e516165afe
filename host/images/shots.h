// Labelled photos as shots: a photo together with its copies and near-copies, as a burst gives.
// They tell no more than one photo does, and must not lie on both sides of a split.
#pragma once

#include "host/core/monitor.h"
#include "host/images/image_map.h"

namespace wac {

// What is kept of one class's photos.
struct ClassPhotos {
  Index count = 0;
  Index shots = 0;
  std::vector<std::uint64_t> fingerprints;  // of each photo's features
  Vector look;  // the sum of the shots' first arrays, each at unit length
  Vector sum;   // of the shots' rows under the image map
  // A few shots to rehearse on, with their arrays side by side. Which they are depends on their
  // looks alone, and not on the order in which they came.
  MatrixOf<float> exemplars;

  // Of other photos of the class, in a model of so many photographed classes.
  void add(const ClassPhotos& more, const ImageMap& map, Index classes);
};

struct Shots {
  std::vector<Index> leader;             // per image: the first row of its shot
  std::vector<std::vector<Index>> rows;  // per class: its leaders, the exemplars first
  std::vector<ClassPhotos> classes;      // all but their `sum`
  double copy_radius;                    // squared, within which a photo is a near-copy

  // In one pass. With no `copy_radius`, it follows from the spread within these classes.
  static Shots find(const Images& images, const Labels& labels, Index classes,
                    const ImageOptions& options, Monitor& monitor, double copy_radius = 0);

  std::vector<Index> leaders() const;  // ascending
};

// One per image, as Shots::find() gives them.
std::vector<std::uint64_t> fingerprints_of(const Images& images, const ImageOptions& options);

// A class's first exemplars are held out of every rehearsal, and the next few stand for it where
// it is rehearsed with fewer photos.
constexpr Index kSpareExemplars = 3;
Index exemplar_count(Index classes);  // that each of so many classes keeps
Index held_out_count(Index shots, Index class_number, Index classes);

}  // namespace wac
