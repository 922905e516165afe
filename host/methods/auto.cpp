// The default method: a Gaussian process from descriptions to whitened class means.
#include "host/core/indices.h"
#include "host/device/host_products.h"
#include "host/methods/class_means.h"
#include "host/methods/matching.h"
#include "host/methods/method.h"

namespace wac {
namespace {

constexpr Index kWrittenAtOnce = 1024;

// With fewer than two seen classes there is only matching, and nothing to whiten by.
Fit fit_auto(TrainingSet& set, const Options& options) {
  const Moments& moments = set.moments();
  const Index cols = moments.sums.cols();
  Fit fit{{{"centre", Matrix::Zero(1, cols)}}, Matrix::Zero(set.classes.size(), cols + 1)};
  double ridge = 1;
  if (set.classes.size() >= 2) {
    ridge = shrinkage_ridge(moments, options.class_means.shrinkage);
    ClassMeans means(Whitening(set.context.backend, moments.scatter, moments.images, ridge,
                               options.images.is_double()),
                     moments.means(), set.shots);
    fit.seen_classifiers = seen_classifiers(set, options, means.places, means.scorers);
    fit.learnt["scorers"] = std::move(means.scorers);
    fit.learnt["mean_places"] = std::move(means.places);
    fit.learnt["centre"] = means.centre.transpose();
  }
  fit.learnt.set("covariance_ridge", ridge);
  if (options.descriptions.matches) fit.learnt["means"] = moments.means();
  fit.seen_classifiers = Matching::of(set.images.map(), options, set.classes, fit.learnt)
                             .of_seen(std::move(fit.seen_classifiers), set.shots,
                                      Matching::can_be_calibrated(set.shots, options));
  return fit;
}

Matrix write_auto(TrainingSet& set, const Options& options, const Learnt& learnt,
                  const ClassViews& classes) {
  const Index seen = set.classes.size();
  const Index cols = set.images.map().cols();
  Matrix regressed = Matrix::Zero(classes.size(), cols);
  for_each_block(seen >= 2 ? classes.size() : 0, kWrittenAtOnce, [&](Index first, Index count) {
    const ClassViews some = classes.select(index_range(first, count), index_range(0, seen));
    regressed.middleRows(first, count) =
        Directions(set.mixtures(options, some), learnt.get("mean_places", seen), options)
            .classifiers(learnt.get("scorers", seen, cols));
  });
  return Matching::of(set.images.map(), options, set.classes, learnt)
      .of_unseen(std::move(regressed), classes.aligned);
}

// A classifier w has the direction L' w, which is L^-1 (L L' w).
Matrix whiten_for_joint(Backend& backend, const Options& options, const Learnt& learnt,
                        const Matrix& scatter, double shots, const Matrix& classifiers,
                        View<float> images) {
  const Index cols = scatter.rows();
  const double ridge = learnt.number("covariance_ridge");
  shots = std::max(shots, 1.0);
  const Whitening whitening(backend, scatter, shots, ridge, options.images.is_double());
  const auto centre = to_device<float>(backend, learnt.get("centre", 1, cols), "the centre");
  for_each(backend, images,
           Blend<float>{1, images, -1, repeat(centre.view(), images.rows), images});
  whitening.whiten_up_to_scale(images);

  Matrix means = classifiers.leftCols(cols);
  for_each_block(cols, scatter.cols(), [&](Index first, Index size) {
    cpu::multiply<double>({view_of(classifiers).col_range(first, size), Transpose::kNo,
                           square_at(view_of(scatter), first, size), Transpose::kNo,
                           view_of(means).col_range(first, size), 1 / shots, ridge});
  });
  return whitening.whiten(means);
}

}  // namespace

Method auto_method() {
  return {.name = "auto",
          .summary = "A Gaussian process to whitened class means; the most accurate, and editable",
          .usual = {{"term_weight", "early"},
                    {"colour_weight", "0.06"},
                    {"standardize", "true"},
                    {"regression_ridge", "0.3"},
                    {"matching", "true"},
                    {"name_weight", "0.3"},
                    {"photo_noise", "8"},
                    {"tune_for", "log_loss"}},
          .grid = {{"shrinkage", {0.5, 2, 8}},
                   {"regression_ridge", {0.05, 0.3, 1.3}},
                   {"colour_weight", {0, 0.06, 0.18}},
                   {"hubness", {0, 0.3}}},
          .tunes_one_key_at_a_time = true,
          .has_steady_scale = true,
          .steps = {.moments = true},
          .fit = fit_auto,
          .write = write_auto,
          .rehearse = rehearse_class_means,
          .place_for_joint = whiten_for_joint};
}

}  // namespace wac
