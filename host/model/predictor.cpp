#include "host/model/predictor.h"

#include "host/calibration/joint.h"
#include "host/images/sampling.h"

namespace wac {
namespace {

// A larger batch is streamed, and its shares are estimated from an eighth of it, within bounds.
constexpr Index kImagesHeld = 1 << 16;
constexpr Index kScoresHeld = 1 << 23;
constexpr Index kAnsweredAtOnce = 1 << 20;  // scores
constexpr Index kFewestSampled = 1024;
constexpr Index kMostSampled = 8192;

// As classifiers of rows at unit length.
Matrix prototype_rows(const Model& model) {
  const Matrix& prototypes = model.novelty.prototypes;
  Matrix rows = Matrix::Zero(prototypes.rows(), prototypes.cols() + 1);
  rows.leftCols(prototypes.cols()) = prototypes;
  return rows;
}

// If the classifiers too multiply such rows, one pass over the images serves both.
bool scores_prototypes_too(const Model& model) {
  return model.images.only_normalizes() && model.method->activate == nullptr &&
         model.novelty.prototypes.size() > 0;
}

Matrix rows_to_score(const Model& model) {
  if (!scores_prototypes_too(model)) return model.classifiers;
  Matrix rows(model.size() + model.novelty.prototypes.rows(), model.classifiers.cols());
  rows << model.classifiers, prototype_rows(model);
  return rows;
}

// Ranks the classes on the device, and downloads no more than is wanted.
Answers collect(Backend& backend, Index first, Evidence evidence, Index photographed,
                Wanted wanted) {
  const auto [rows, columns] = std::pair(evidence.classes.rows, evidence.classes.cols);
  const Index top = std::min(wanted.best, columns);
  Answers answers{first, Scores(rows, wanted.all_scores ? columns : 0), MatrixOf<Index>(rows, top),
                  Scores(rows, top)};
  const Mirror best(backend, view_of(answers.best), "the best classes");
  const Mirror best_scores(backend, view_of(answers.best_scores), "the best scores");
  backend.for_each_team(
      rows, RankClasses{evidence.classes, evidence.origins, photographed, best, best_scores});
  best.download();
  best_scores.download();
  if (wanted.all_scores) download(backend, evidence.classes, view_of(answers.scores));
  return answers;
}

}  // namespace

void check_question(const Model& model, const Question& question) {
  if (question.is_joint && (model.method->place_for_joint == nullptr || question.is_raw))
    throw InputError("--joint needs the probabilities of a model of the method auto");
}

Candidates candidates_for(const Model& model, const Question& question) {
  return {question.among, model.seen_count(), model.size(), question.priors,
          model.options.descriptions.matches};
}

double scoring_work(const Model& model, Index images, bool is_joint) {
  const ImageMap& map = model.images;
  const Index compared = map.compares_with_basis() ? map.basis.total_cols() : 0;
  const Index written = model.size() - model.seen_count();
  const Index refined = is_joint ? model.scatter.cols() / 2 + 2 * kJointRounds * written : 0;
  return 2.0 * images * map.cols() * (compared + model.size() + refined);
}

Predictor::Predictor(const Context& context, const Model& model)
    : context_(context.alone()),
      model_(model),
      space_(ImageSpace::without_images(context_, model.images)),
      scorer_(*space_, *model.method, model.options, model.learnt, rows_to_score(model)) {
  const Matrix& prototypes = model.novelty.prototypes;
  if (prototypes.size() == 0 || scores_prototypes_too(model)) return;
  unit_space_ = ImageSpace::without_images(
      context_, {.is_double = model.images.is_double,
                 .parts = {{.input_cols = prototypes.cols(), .normalize = true}}});
  prototypes_ = unit_space_->upload(prototype_rows(model));
}

std::unique_ptr<ImageSpace> Predictor::open(ImageSpace& space, const Images& images) const {
  return space.alongside(images, {},
                         plan_scoring(space.map(), model_.size(), Budget::find(context_, images)));
}

void Predictor::weigh(const Images& images, const Posterior& posterior,
                      const std::function<void(Index first, Evidence tile)>& visit) {
  EvidenceBuffers buffers;
  scorer_.score(*open(*space_, images), [&](Index first, View<float> tile) {
    if (first == 0) buffers = {context_.backend, tile.rows, model_.size()};
    const Evidence evidence = buffers.rows(0, tile.rows);
    const View<float> scores = tile.col_range(0, model_.size());
    if (unit_space_ == nullptr || posterior.is_raw()) {
      posterior.weigh(scores, tile.col_range(scores.cols, tile.cols - scores.cols), evidence);
    } else {
      const Images own = images.part(0).select(index_range(first, tile.rows));
      unit_space_->alongside(own, {}, {.cached_rows = 0})
          ->score(prototypes_, [&](Index from, View<float> cosines) {
            posterior.weigh(scores.row_range(from, cosines.rows), cosines,
                            buffers.rows(from, cosines.rows));
          });
    }
    visit(first, {evidence.classes.col_range(0, posterior.columns()), evidence.origins});
  });
}

void Predictor::refine(const Images& images, const std::vector<Index>& written, Evidence evidence) {
  if (images.rows() <= kLargestUnrefinedBatch || written.size() < 2) return;
  Backend& backend = context_.backend;
  const Buffer<float> rows(backend, images.rows(), model_.images.cols() - 1, "whitened images");
  open(*space_, images)->copy_rows(rows);
  const Matrix directions = model_.method->place_for_joint(
      backend, model_.options, model_.learnt, model_.scatter, model_.scatter_shots,
      model_.classifiers(written, Eigen::all), rows);
  refine_jointly(
      backend, rows, directions, evidence.origins,
      evidence.classes.col_range(evidence.classes.cols - directions.rows(), directions.rows()));
}

Shares Predictor::answer(const Images& given, const Question& question, Wanted wanted,
                         const AnswerVisitor& visit) {
  Backend& backend = context_.backend;
  const Images images = model_.images.aligned(given);
  const Index rows = images.rows();
  const Index columns = std::ssize(question.among);
  check_question(model_, question);
  const Candidates candidates = candidates_for(model_, question);
  const Index photographed = candidates.photographed();
  Posterior posterior(backend, candidates, question.is_raw ? std::nullopt : model_.calibration,
                      model_.shots(), model_.novelty);

  Index unrelated = 0;
  const auto answer_tile = [&](Index first, Evidence evidence) {
    Answers answers = collect(backend, first, evidence, photographed, wanted);
    const Scores outlook = to_host(backend, evidence.origins.col_range(kOther, 2));
    for (Index i = 0; i < outlook.rows(); ++i) {
      if (std::isnan(outlook(i, 0)))
        throw InputError("image {} has values too large to score", first + i);
    }
    answers.other = outlook.col(0);
    unrelated += (outlook.col(1).array() > 0.5F).count();
    visit(answers);
  };
  // Of each image's origins, and of so many classes.
  const auto weigh_all = [&](const Images& some, Index classes) {
    EvidenceBuffers all(backend, some.rows(), classes);
    weigh(some, posterior, [&](Index first, Evidence tile) {
      const Evidence own = all.rows(first, tile.origins.rows);
      copy(backend, tile.classes, own.classes);
      copy(backend, tile.origins, own.origins);
    });
    return all;
  };

  const bool estimates = question.priors.kind == Priors::Kind::kBatch && !posterior.is_raw();
  const bool is_small = rows <= kImagesHeld && rows * columns <= kScoresHeld;
  if (question.is_joint) {
    require_memory(Budget::find(context_, images), 0,
                   4.0 * (rows * (model_.images.cols() + 3 * columns - 2 * photographed + 32) +
                          model_.scatter.size()),
                   "--joint, which holds all of the images at once,");
  }
  if (question.is_joint ||
      (estimates && is_small &&
       16 * rows * (columns + 64) < Budget::find(context_, images).device_bytes)) {
    const EvidenceBuffers buffers = weigh_all(images, columns);
    const Evidence all = buffers.rows(0, rows);
    if (estimates) posterior.estimate_shares(all.origins);
    posterior.apply_shares(all.origins, question.is_closed);
    if (question.is_joint)
      refine(images, {question.among.begin() + photographed, question.among.end()}, all);
    for_each_block(rows, divide_up(kAnsweredAtOnce, columns + 32), [&](Index first, Index count) {
      answer_tile(first, buffers.rows(first, count));
    });
  } else {
    if (estimates) {
      const Images sample = images.select(sample_rows(
          Labels(rows), is_small ? rows : std::clamp(rows / 8, kFewestSampled, kMostSampled), 0));
      posterior.estimate_shares(weigh_all(sample, 0).origins);
    }
    weigh(images, posterior, [&](Index first, Evidence tile) {
      posterior.apply_shares(tile.origins, question.is_closed);
      answer_tile(first, tile);
    });
  }

  if (2 * unrelated > rows) {
    context_.monitor.warn(fmt::format(
        "{} of the {} images look like none of the training photos: are they of other things, or "
        "are their features from another encoder?",
        unrelated, rows));
  }
  return posterior.shares();
}

Answers Predictor::answer(const Images& images, const Question& question) {
  const Index columns = std::ssize(question.among);
  require_memory(Budget::find(context_, images), 4.0 * images.rows() * columns, 0,
                 "holding all of the scores");
  Answers all{.scores = large_matrix<float>(images.rows(), columns),
              .other = Eigen::VectorXf(images.rows())};
  answer(images, question, {.all_scores = true}, [&](Answers& tile) {
    for_each_row(tile.scores,
                 [&](Index i) { all.scores.row(tile.first + i) = tile.scores.row(i); });
    all.other.segment(tile.first, tile.other.size()) = tile.other;
  });
  return all;
}

}  // namespace wac
