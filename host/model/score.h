#pragma once

#include "host/model/context.h"
#include "host/model/model.h"

namespace wac {

// "all", "seen" or "unseen", as ascending class numbers. An empty result is an InputError.
std::vector<Index> classes_among(const Model& model, std::string_view group);
// A checklist. `source` stands in messages for where it came from.
std::vector<Index> classes_among(const Model& model, const std::vector<std::string>& names,
                                 const std::string& source);

// Scores the images in order, a tile at a time, with a column per class of `among` (ascending).
// A calibrated model gives log-probabilities, given that the image is of one of those classes.
// `joint` first refines the written classes on all of the images, which needs them in memory.
void score_images(const Context& context, const Model& model, const Images& images,
                  const std::vector<Index>& among, bool joint, const ScoreVisitor& visit);

// The same as one matrix.
Scores score_images(const Context& context, const Model& model, const Images& images,
                    const std::vector<Index>& among, bool joint = false);

// Uncalibrated scores of any classifiers of a method.
void apply_classifiers(ImageSpace& images, const Method& method, const Settings& settings,
                       const Learnt& learnt, const Matrix& classifiers, const ScoreVisitor& visit);

}  // namespace wac
