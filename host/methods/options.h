// Everything that --set can change. Each component has a struct, which is also its key in the
// FitCache.
#pragma once

#include "host/descriptions/class_kernel.h"
#include "host/images/image_map.h"

namespace wac {

struct SolverOptions {
  enum class Transfer { kLbfgs, kBregman };

  Transfer transfer = Transfer::kLbfgs;
  double tolerance = 0.01;
  Index max_steps = 3000;

  auto operator<=>(const SolverOptions&) const = default;  // NOLINT(modernize-use-nullptr)
  void declare(Keys& keys) {
    keys.add("solver", transfer, "of Eq. 7 and Eq. 10; bregman suits only small problems",
             one_of("lbfgs|bregman"));
    keys.add("tolerance", tolerance, "the relative distance from the optimum to aim at", kPositive);
    keys.add("max_steps", max_steps, "a solver's steps before giving up");
  }
};

struct TuningOptions {
  enum class Goal { kRank, kAuc, kLogLoss };

  Index folds = 4;
  Goal goal = Goal::kRank;

  void declare(Keys& keys) {
    keys.add("tuning_folds", folds, "class folds that tuning and calibration rehearse on");
    keys.add("tune_for", goal, "the true class's reciprocal rank, the paper's AUC, or log-loss",
             one_of("rank|auc|log_loss"));
  }
};

struct HingeOptions {
  double lambda1 = 0.03;
  double lambda2 = 0;
  std::optional<double> positive_weight;
  double lower = 2;
  double upper = -2;

  auto operator<=>(const HingeOptions&) const = default;  // NOLINT(modernize-use-nullptr)
  void declare(Keys& keys) {
    keys.add("lambda1", lambda1, "weight of Eq. 10's hinge loss", kPositive);
    keys.add("lambda2", lambda2, "weight of Eq. 10's pull to the seen classes' SVMs", kNonNegative);
    keys.add("positive_weight", positive_weight,
             "r, on same-class pairs; auto balances the two kinds", kPositive);
    keys.add("same_class_score", lower, "l of Eq. 10");
    keys.add("other_class_score", upper, "u of Eq. 10");
  }
};

struct RegressionOptions {
  double svm_cost = 10;
  double class_ridge = 0;
  double photo_noise = 0;
  double image_ridge = 1;

  // Per seen class. One with few photos is trusted less.
  Vector ridges(const Vector& shots) const { return class_ridge + photo_noise / shots.array(); }
  void declare(Keys& keys) {
    keys.add("svm_cost", svm_cost, "C of the seen classes' SVMs", kPositive);
    keys.add("regression_ridge", class_ridge, "of the regression from descriptions, relative",
             kNonNegative);
    keys.add("photo_noise", photo_noise, "adds this, over a class's photos, to its ridge",
             kNonNegative);
    keys.add("image_ridge", image_ridge, "of the regression from images (eszsl, dap, less-is-more)",
             kPositive);
  }
};

struct TwinGpOptions {
  double ridge = 0.1;
  double bandwidth = 3;

  auto operator<=>(const TwinGpOptions&) const = default;  // NOLINT(modernize-use-nullptr)
  void declare(Keys& keys) {
    keys.add("tgp_ridge", ridge, "both lambdas of Eq. 4", kPositive);
    keys.add("tgp_bandwidth", bandwidth, "of both kernels of Eq. 4, relative", kPositive);
  }
};

struct ConseOptions {
  Index classes = 10;
  double sharpness = 3;

  void declare(Keys& keys) {
    keys.add("conse_classes", classes, "seen classes that an image is mixed from");
    keys.add("conse_sharpness", sharpness, "the factor on SVM scores before the softmax",
             kPositive);
  }
};

// The methods of the paper's Table IX.
struct BaselineOptions {
  double sje_cost = 0.03;
  double term_smoothing = 1;
  Index order_dimensions = 256;
  Index order_steps = 300;
  double order_margin = 0.2;

  void declare(Keys& keys) {
    keys.add("sje_cost", sje_cost, "sje: weight of an image's hinge loss", kPositive);
    keys.add("term_smoothing", term_smoothing,
             "less-is-more: rounds off the l2,1 norm, relative; less suppresses more words",
             kPositive);
    keys.add("order_dimensions", order_dimensions, "order-embedding: of the joint space");
    keys.add("order_steps", order_steps, "order-embedding: batches of 128 images to learn from");
    keys.add("order_margin", order_margin, "order-embedding: of the ranking loss", kPositive);
  }
};

// The QPs of Eq. 8 and Eq. 15.
struct AdjustmentOptions {
  double transfer_weight = 100;
  double regression_weight = 1;
  double slack_cost = 1;
  bool adjusts_constrained_dt = false;
  double one_class_weight = 0.1;
  double one_class_share = 0.1;
  std::optional<double> one_class_cap;
  bool centres_one_class = false;
  double min_correlation = 0;
  bool has_correlation_constraint = true;
  bool has_seen_constraint = true;

  std::optional<double> correlation() const {
    return has_correlation_constraint ? std::optional(min_correlation) : std::nullopt;
  }
  void declare(Keys& keys) {
    keys.add("transfer_weight", transfer_weight, "alpha of Eq. 8", kNonNegative);
    keys.add("regression_weight", regression_weight, "gamma of Eq. 8", kNonNegative);
    keys.add("slack_cost", slack_cost, "C of Eq. 8", kPositive);
    keys.add("adjust", adjusts_constrained_dt, "constrained-dt: pass the result through Eq. 8");
    keys.add("one_class_weight", one_class_weight, "zeta of Eq. 15", kPositive);
    keys.add("one_class_share", one_class_share, "least share of the images in Eq. 15's solution",
             kPositive);
    keys.add("one_class_cap", one_class_cap, "C of Eq. 15, in place of one_class_share", kPositive);
    keys.add("one_class_centring", centres_one_class,
             "take Eq. 14's solution from Eq. 15's, and scale the rest to unit length");
    keys.add("min_correlation", min_correlation, "l of Eq. 8 and Eq. 15");
    keys.add("correlation_constraint", has_correlation_constraint, "impose min_correlation");
    keys.add("seen_constraint", has_seen_constraint,
             "treat the seen images as negatives in Eq. 8 and Eq. 15");
  }
};

struct ClassMeanOptions {
  double shrinkage = 2;
  double hubness = 0.3;
  std::optional<Index> block;

  void declare(Keys& keys) {
    keys.add("shrinkage", shrinkage, "auto: added to the within-class covariance, relative",
             kPositive);
    keys.add("hubness", hubness, "auto: handicap of a class close to many seen ones", kNonNegative);
    keys.add("covariance_block", block, "auto: features that are whitened together; 0 is all");
  }
};

// auto, under `matching`: the factors on a text-only class's scores, in logits.
struct TrustOptions {
  double of_regression = 7;
  std::vector<double> of_aligned;  // per aligned kind

  TrustOptions() {
    for (const DescriptionKind* kind : aligned_kinds())
      of_aligned.push_back(kind->alignment->usual_trust);
  }
  void declare(Keys& keys) {
    keys.add("regression_trust", of_regression, "auto: in the regression from the seen classes",
             kNonNegative);
    for (std::size_t k = 0; k < of_aligned.size(); ++k) {
      keys.add(fmt::format("{}_trust", aligned_kinds()[k]->name), of_aligned[k],
               fmt::format("auto: in an image's cosine to a class's {}", aligned_kinds()[k]->name),
               kNonNegative);
    }
  }
};

// Values for some of the keys, as texts.
class Settings {
 public:
  using Values = std::map<std::string, std::string>;

  Settings() = default;
  Settings(std::initializer_list<Values::value_type> values) : values_(values) {}

  // An unknown key or a value that it cannot take is an InputError.
  void set(std::string_view key, std::string_view value);
  void assign(std::string_view key_equals_value);
  // These settings, with `others` taking precedence.
  Settings with(const Settings& others) const;

  const Values& values() const { return values_; }
  std::string describe() const;  // "key=value key=value"

 private:
  friend struct Options;
  Values values_;
};

struct Options {
  SolverOptions solver;
  TuningOptions tuning;
  ImageOptions images;
  DescriptionOptions descriptions;
  ClassKernelOptions class_kernel;
  HingeOptions hinge;
  RegressionOptions regression;
  TwinGpOptions twin_gp;
  ConseOptions conse;
  BaselineOptions baselines;
  AdjustmentOptions adjustment;
  ClassMeanOptions class_means;
  TrustOptions trust;

  Keys keys() {
    Keys all;
    const auto declare = [&](auto&... parts) { (parts.declare(all), ...); };
    declare(solver, tuning, images, descriptions, class_kernel, hinge, regression, twin_gp, conse,
            baselines, adjustment, class_means, trust);
    return all;
  }

  Options with(const Settings& settings) const;
  // Every key spelt out, so that the result does not depend on later releases' usual values.
  Settings settings() const;
};

// Values to try for some keys.
using Grid = std::vector<std::pair<std::string, std::vector<double>>>;

}  // namespace wac
