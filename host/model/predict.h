#pragma once

#include "host/model/score.h"

namespace wac {

// What stands for the class of an image whose best probability is too low.
constexpr std::string_view kUnsure = "unsure";

struct PredictOptions {
  Index top = 1;
  double min_confidence = 0;
};

struct Prediction {
  Index image;
  std::optional<Index> column;  // of the scores; empty for "unsure"
  float score;
};

// An InputError that names `purpose` unless the model gives probabilities.
void require_probabilities(const Model& model, std::string_view purpose);

// The best classes of each image of a tile from score_images(), best first; an unsure image has
// one entry. It turns a calibrated model's scores into probabilities, in place.
std::vector<Prediction> predict(const Model& model, Index first_image, Scores& scores,
                                const PredictOptions& options);

// Each image's best class of `among`, as its number in the model, or -1 for "unsure".
std::vector<Index> best_classes(const Context& context, const Model& model, const Images& images,
                                const std::vector<Index>& among, bool joint, double min_confidence);

}  // namespace wac
