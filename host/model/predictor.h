#pragma once

#include "host/calibration/posterior.h"
#include "host/model/model.h"

namespace wac {

struct Question {
  std::vector<Index> among;  // ascending
  Priors priors;
  bool is_closed = false;  // each image is of one of those classes
  bool is_joint = false;   // the unseen classes are first refined on all of the images
  bool is_raw = false;     // the method's own scores, in place of probabilities
};

// An InputError if the model cannot answer it.
void check_question(const Model& model, const Question& question);

Candidates candidates_for(const Model& model, const Question& question);

// What is to leave the device.
struct Wanted {
  bool all_scores = false;
  Index best = 0;
};

// Of consecutive images.
struct Answers {
  Index first;
  Scores scores;          // log-probabilities or raw scores, with a column per class of `among`
  MatrixOf<Index> best;   // the best of those columns, best first; ties go to the lower
  Scores best_scores;     // theirs
  Eigen::VectorXf other;  // the probability of none of the classes; 0 if raw
};
using AnswerVisitor = std::function<void(Answers&)>;

// The floating-point operations of scoring so many images, for Context::for_work().
double scoring_work(const Model& model, Index images, bool is_joint = false);

// A model's weights on a device, for any number of batches. What it is given must outlive it.
class Predictor {
 public:
  Predictor(const Context& context, const Model& model);

  const Model& model() const { return model_; }

  // In order, a tile at a time. Returns the shares that it assumed.
  Shares answer(const Images& given, const Question& question, Wanted wanted,
                const AnswerVisitor& visit);
  // All of the scores as one matrix.
  Answers answer(const Images& images, const Question& question);

 private:
  std::unique_ptr<ImageSpace> open(ImageSpace& space, const Images& images) const;
  void weigh(const Images& images, const Posterior& posterior,
             const std::function<void(Index first, Evidence tile)>& visit);
  void refine(const Images& images, const std::vector<Index>& written, Evidence evidence);

  Context context_;
  const Model& model_;
  std::unique_ptr<ImageSpace> space_;
  RawScorer scorer_;
  std::unique_ptr<ImageSpace> unit_space_;  // of the first array's rows at unit length
  DeviceClassifiers prototypes_;
};

}  // namespace wac
