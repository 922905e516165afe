#include "host/model/predict.h"

#include "host/calibration/softmax.h"
#include "host/core/error.h"
#include "host/core/indices.h"

namespace wac {

void require_probabilities(const Model& model, std::string_view purpose) {
  if (!model.is_calibrated())
    throw InputError("{} needs probabilities, which the method auto gives and {} does not", purpose,
                     model.method->name);
}

std::vector<Prediction> predict(const Model& model, Index first_image, Scores& scores,
                                const PredictOptions& options) {
  if (options.min_confidence > 0) require_probabilities(model, "a minimum confidence");
  const Index top = std::min(options.top, scores.cols());
  std::vector<Prediction> predictions(scores.rows() * top);
  parallel_ranges(scores.rows(), 256, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      const auto row = scores.row(i);
      if (!std::isfinite(row.sum()))
        throw InputError("image {} has values too large to score", first_image + i);
      Prediction* out = &predictions[i * top];
      if (top == 1) {
        *out = {first_image + i, std::find(row.begin(), row.end(), row.maxCoeff()) - row.begin()};
        continue;
      }
      for (const Index column : indices_of_largest(row.size(), top, row))
        *out++ = {first_image + i, column};
    }
  });
  // After ranking, because very small probabilities all round to the same value.
  if (model.is_calibrated()) exponentiate(scores);
  for (Prediction& prediction : predictions)
    prediction.score = scores(prediction.image - first_image, *prediction.column);
  if (options.min_confidence == 0) return predictions;

  std::vector<Prediction> confident;
  for (auto best = predictions.begin(); best != predictions.end(); best += top) {
    if (best->score >= options.min_confidence) {
      confident.insert(confident.end(), best, best + top);
    } else {
      confident.push_back({best->image, std::nullopt, best->score});
    }
  }
  return confident;
}

std::vector<Index> best_classes(const Context& context, const Model& model, const Images& images,
                                const std::vector<Index>& among, bool joint,
                                double min_confidence) {
  std::vector<Index> best(images.rows());
  score_images(context, model, images, among, joint, [&](Index first, Scores& scores) {
    for (const Prediction& p : predict(model, first, scores, {1, min_confidence}))
      best[p.image] = p.column ? among[*p.column] : -1;
  });
  return best;
}

}  // namespace wac
