// Formulations A and B: regression from descriptions to the seen classes' SVMs, alone or pushed
// to the negative side of the seen images.
#include "host/methods/components.h"
#include "host/solvers/twin_gp.h"

namespace wac {
namespace {

const Matrix& learnt_svms(const TrainingSet& set, const Learnt& learnt) {
  return learnt.get("svms", set.classes.size(), set.images.map().cols());
}

struct Twins {
  Matrix classifiers;
  std::vector<std::string> failures;
};

Twins regress_twins(TrainingSet& set, const Options& options, const Matrix& svms,
                    const ClassViews& classes) {
  const ClassKernel& kernel = set.kernel({.shape = ClassKernelOptions::Shape::kRbf,
                                          .bandwidth = options.twin_gp.bandwidth,
                                          .centring = false,
                                          .weights = options.class_kernel.weights});
  const double ridge = options.twin_gp.ridge;
  const Matrix weights =
      ClassRegression(kernel, Vector::Constant(svms.rows(), ridge)).of(kernel.to_seen(classes));
  const Vector explained = kernel.to_seen(classes).cwiseProduct(weights).rowwise().sum();
  const Vector variances = (1 + ridge) - explained.array() / kernel.scale();

  // The minimum lies in the SVMs' affine span, which has far fewer dimensions than the features.
  const Vector mean = svms.colwise().mean();
  const Matrix centred = svms.rowwise() - mean.transpose();
  Matrix axes = decompose(set.context.backend, centred * centred.transpose())
                    .vectors.bottomRows(std::min(svms.rows() - 1, svms.cols())) *
                centred;
  const double noise = 1e-7 * axes.rowwise().norm().maxCoeff();
  for (auto axis : axes.rowwise()) axis *= axis.norm() > noise ? 1 / axis.norm() : 0;
  const Matrix points = centred * axes.transpose();

  const TwinGaussianProcess process(points, options.twin_gp.bandwidth, ridge);
  Matrix predictions = weights * points;  // plain regression gives the start
  std::vector<std::string> failures(classes.size());
  parallel_for(classes.size(), [&](Index c) {
    const auto [output, failure] =
        process.predict(weights.row(c), std::max(variances(c), 0.0), predictions.row(c));
    predictions.row(c) = output;
    failures[c] = failure;
  });
  return {(predictions * axes).rowwise() + mean.transpose(), failures};
}

template <auto kRegress>
Matrix write_constrained(TrainingSet& set, const Options& options, const Learnt& learnt,
                         const ClassViews& classes) {
  return adjusted_hyperplanes(set, options, {}, kRegress(set, options, learnt, classes));
}

const Grid::value_type kRidges{"regression_ridge", {0.1, 0.3, 1, 3}};
const Grid::value_type kTwinBandwidths{"tgp_bandwidth", {1, 3, 10}};
const Grid::value_type kSlackCosts{"slack_cost", {0.001, 0.01, 1}};

}  // namespace

Matrix gaussian_process(TrainingSet& set, const Options& options, const Learnt& learnt,
                        const ClassViews& classes) {
  const Matrix& svms = learnt_svms(set, learnt);
  const Vector mean = svms.colwise().mean();
  const Matrix mixtures = set.mixtures(options, classes);
  return (mixtures * (svms.rowwise() - mean.transpose())).rowwise() + mean.transpose();
}

Matrix twin_gaussian_process(TrainingSet& set, const Options& options, const Learnt& learnt,
                             const ClassViews& classes) {
  const Twins& twins =
      set.cache.get(std::tuple(classes.digest(), options.regression.svm_cost, options.solver,
                               options.twin_gp, options.class_kernel.weights),
                    [&] { return regress_twins(set, options, learnt_svms(set, learnt), classes); });
  set.log.twin_gp_failures = twins.failures;
  return twins.classifiers;
}

Method gpr_method() {
  return {.name = "gpr",
          .summary = "Gaussian process regression to the seen classes' linear SVMs (A)",
          .usual = {{"regression_ridge", "1"}},
          .grid = {{"svm_cost", {3, 10}}, kRidges},
          .steps = {.qps = true},
          .fit = fit_svms,
          .write = gaussian_process};
}

Method tgp_method() {
  return {.name = "tgp",
          .summary = "Twin Gaussian process regression to them (A, Eq. 4)",
          .grid = {kTwinBandwidths, {"tgp_ridge", {0.01, 0.1, 1}}},
          .steps = {.qps = true},
          .fit = fit_svms,
          .write = twin_gaussian_process};
}

Method constrained_gpr_method() {
  return {.name = "constrained-gpr",
          .summary = "gpr, with the seen images as negatives (B)",
          .usual = {{"regression_ridge", "1"}},
          .grid = {kRidges, kSlackCosts},
          .steps = {.qps = true},
          .writes_with_qps = true,
          .fit = fit_svms,
          .write = write_constrained<gaussian_process>};
}

Method constrained_tgp_method() {
  return {.name = "constrained-tgp",
          .summary = "tgp, with the seen images as negatives (B)",
          .grid = {kTwinBandwidths, kSlackCosts},
          .steps = {.qps = true},
          .writes_with_qps = true,
          .fit = fit_svms,
          .write = write_constrained<twin_gaussian_process>};
}

}  // namespace wac
