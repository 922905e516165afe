#include "host/methods/method.h"

namespace wac {

RawScorer::RawScorer(ImageSpace& space, const Method& method, const Options& options,
                     const Learnt& learnt, const Matrix& classifiers)
    : weights_(space.upload(method.activate == nullptr
                                ? classifiers
                                : learnt.get("detectors", Learnt::kAny, space.map().cols()))),
      classes_(classifiers.rows()) {
  if (method.activate == nullptr) return;
  head_ = [&, weights = Scores(classifiers.cast<float>())](const Scores& detections) -> Scores {
    const Scores activations = method.activate(learnt, options, detections);
    if (activations.cols() != weights.cols())
      throw InputError("the model is damaged: its classifiers have the wrong shape");
    return activations * weights.transpose();
  };
}

void RawScorer::score(ImageSpace& images, const ScoreVisitor& visit) const {
  if (!head_) return images.score(weights_, visit);
  Backend& backend = images.backend();
  images.score(weights_, [&](Index first, View<float> tile) {
    const Scores detections = to_host(backend, tile);
    // A few at a time, because an image may have far more activations than scores.
    Scores scores(detections.rows(), classes_);
    parallel_ranges(detections.rows(), 128, [&](Index from, Index count) {
      scores.middleRows(from, count) = head_(detections.middleRows(from, count));
    });
    visit(first, Mirror(backend, view_of(scores), "a tile of scores").uploaded());
  });
}

Scores RawScorer::scores(ImageSpace& images) const {
  Scores all = large_matrix<float>(images.images().rows(), classes_);
  score(images, images.into(all));
  return all;
}

}  // namespace wac
