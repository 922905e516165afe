#include "host/calibration/calibration.h"

#include <Eigen/Cholesky>
#include <optional>
#include <utility>

#include "host/core/indices.h"
#include "host/core/parallel.h"

namespace wac {
namespace {

using Weights = Calibration::Weights;
using Square = Eigen::Matrix<double, Weights::RowsAtCompileTime, Weights::RowsAtCompileTime>;
using Terms = Eigen::Matrix<double, Eigen::Dynamic, Weights::RowsAtCompileTime>;

// A row per photo: 1, u and v.
using Traits = Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor>;

// u or v, as ln sum(exp(factor * score)) - offset.
struct SoftMaximum {
  double factor;
  double offset;
};

std::array<SoftMaximum, 2> soft_maxima(Scale scale, Index classes) {
  const auto at = [&](double sharpness) -> SoftMaximum {
    return {sharpness / scale.spread, sharpness * scale.mean / scale.spread + std::log(classes)};
  };
  return {at(1), at(3)};
}

Traits traits_of(const ConstScoreBlock& photographed, Scale scale) {
  Traits traits = Traits::Ones(photographed.rows(), 3);
  if (photographed.cols() == 0) return traits;  // no weight is then on u or v
  for (Index t = 1; const auto [factor, offset] : soft_maxima(scale, photographed.cols()))
    traits.col(t++) = log_sum_exp(photographed, factor).array() - static_cast<float>(offset);
  return traits;
}

// What each weight adds, in each column, to the factor on z and to those on the photo's traits.
struct Design {
  Terms of_z;
  std::array<Terms, 3> of_traits;

  // The photographed classes, then the text-only ones, then one column for the unlisted.
  Design(const Vector& shots, Index text_only)
      : of_z(Terms::Zero(shots.size() + text_only + 1, Weights::RowsAtCompileTime)),
        of_traits{of_z, of_z, of_z} {
    auto& [of_one, of_u, of_v] = of_traits;
    const Index seen = shots.size();
    of_z.col(0).head(seen).setOnes();
    of_z.col(1).head(seen) = shots.cwiseInverse();
    of_one.middleCols(2, 2) = of_z.leftCols(2);
    of_z.col(4).segment(seen, text_only).setOnes();
    of_one.col(5) = of_u.col(6) = of_v.col(7) = of_z.col(4);
    of_u(seen + text_only, 8) = of_v(seen + text_only, 9) = 1;
  }

  // A row per trait.
  Scores factors_on_traits(const Weights& weights) const {
    Scores factors(3, of_z.rows());
    for (Index t = 0; t < 3; ++t) factors.row(t) = (of_traits[t] * weights).cast<float>();
    return factors;
  }
};

std::vector<Index> photographed_in(const Survey& survey) {
  return indices_where(survey.shots.size(), survey.shots);
}

struct Derivatives {
  double loss = 0;
  Weights gradient = Weights::Zero();
  Square hessian = Square::Zero();
};

// A survey as a softmax regression, in which every second text-only class passes for unlisted.
// Each class weighs alike, so that the logits hold no prior.
class Regression {
 public:
  Regression(const Survey& survey, Index half) {
    const Scales& scales = survey.scales;
    Vector rows = Vector::Zero(survey.shots.size());
    for (const std::int32_t c : survey.labels) ++rows(c);
    // A class with no held-out photo would only ever be the wrong answer.
    const std::vector<Index> seen =
        indices_where(rows.size(), [&](Index c) { return rows(c) * survey.shots(c) > 0; });
    std::vector<Index> written;
    for (Index i = half; i < std::ssize(survey.text_only); i += 2) {
      if (rows(survey.text_only[i]) > 0) written.push_back(survey.text_only[i]);
    }
    const Index listed = std::ssize(seen) + std::ssize(written);
    design_.emplace(survey.shots(seen), std::ssize(written));

    const auto standardized = [&](const std::vector<Index>& classes, Scale scale) -> Scores {
      return (survey.scores(Eigen::all, classes).array() - scale.mean) / scale.spread;
    };
    z_.resize(survey.scores.rows(), listed + 1);
    z_ << standardized(seen, scales.photographed), standardized(written, scales.text_only),
        Scores::Zero(z_.rows(), 1);
    traits_ =
        traits_of(Scores(survey.scores(Eigen::all, photographed_in(survey))), scales.photographed);
    log_unlisted_ = std::log(std::max<double>((rows.array() > 0).count() - listed, 1e-30));

    std::vector<Index> column_of(rows.size(), listed);
    for (Index column = 0; const auto* side : {&seen, &std::as_const(written)}) {
      for (const Index c : *side) column_of[c] = column++;
    }
    for (const std::int32_t c : survey.labels) truth_.push_back(column_of[c]);
    // More photos of one class say less than more classes would.
    row_weights_ = rows(survey.labels).array().rsqrt();
  }

  Derivatives at(const Weights& weights) const {
    const auto& [of_z, of_traits] = *design_;
    Scores p = z_ * (of_z * weights).cast<float>().asDiagonal() +
               traits_ * design_->factors_on_traits(weights);
    p.rightCols(1).array() += log_unlisted_;
    normalize_logits(p);

    Derivatives result;
    Terms observed(p.rows(), weights.size());
    for (Index i = 0; i < p.rows(); ++i) {
      result.loss -= row_weights_(i) * p(i, truth_[i]);
      observed.row(i) = z_(i, truth_[i]) * of_z.row(truth_[i]);
      for (Index t = 0; t < 3; ++t) observed.row(i) += traits_(i, t) * of_traits[t].row(truth_[i]);
    }
    exponentiate(p);

    // The Hessian is the covariance of the terms under p.
    const auto moment = [](const Terms& left, const Terms& right,
                           const Eigen::VectorXf& totals) -> Square {
      return left.transpose() * totals.cast<double>().asDiagonal() * right;
    };
    const Eigen::VectorXf w = row_weights_.cast<float>();
    const Scores pz = p.cwiseProduct(z_);
    Terms expected = (pz * of_z.cast<float>()).cast<double>();
    result.hessian = moment(of_z, of_z, pz.cwiseProduct(z_).transpose() * w);
    for (Index t = 0; t < 3; ++t) {
      expected += (traits_.col(t).asDiagonal() * (p * of_traits[t].cast<float>())).cast<double>();
      const Eigen::VectorXf weighted = w.cwiseProduct(traits_.col(t));
      const Square mixed = moment(of_z, of_traits[t], pz.transpose() * weighted);
      result.hessian += mixed + mixed.transpose();
      for (Index s = 0; s < 3; ++s)
        result.hessian += moment(of_traits[s], of_traits[t],
                                 p.transpose() * weighted.cwiseProduct(traits_.col(s)));
    }
    result.hessian -= moment(expected, expected, w);
    result.gradient = (expected - observed).transpose() * row_weights_;
    return result;
  }

 private:
  std::optional<Design> design_;
  Scores z_;
  Traits traits_;
  float log_unlisted_;  // of the number of classes that its last column stands for
  std::vector<Index> truth_;
  Vector row_weights_;
};

// Newton's method, halving a step that does not descend.
Weights fit_weights(const std::vector<Survey>& surveys, const Weights& modest) {
  std::vector<Regression> regressions;
  for (const Survey& survey : surveys) {
    for (const Index half : {0, 1}) regressions.emplace_back(survey, half);
  }
  // In the units of the loss, where a class with one held-out photo counts 1. It fades with the
  // classes, because a strong encoder needs weights far from the modest ones.
  const double pull = 2.5 / (surveys.empty() ? 1 : surveys.front().shots.size());
  const auto derivatives = [&](const Weights& weights) {
    std::vector<Derivatives> parts(regressions.size());
    parallel_for(std::ssize(parts), [&](Index r) { parts[r] = regressions[r].at(weights); });
    Derivatives total{pull / 2 * (weights - modest).squaredNorm(), pull * (weights - modest)};
    total.hessian.diagonal().setConstant(pull);
    for (const Derivatives& part : parts) {
      total.loss += part.loss / parts.size();
      total.gradient += part.gradient / parts.size();
      total.hessian += part.hessian / parts.size();
    }
    return total;
  };

  Weights weights = modest;
  Derivatives here = derivatives(weights);
  Weights step = here.hessian.ldlt().solve(here.gradient);
  for (int round = 0; round < 50 && step.norm() > 1e-3; ++round) {
    const Derivatives there = derivatives(weights - step);
    if (there.loss < here.loss) {
      weights -= step;
      here = there;
      step = here.hessian.ldlt().solve(here.gradient);
    } else {
      step /= 2;
    }
  }

  // Scores that showed no skill must still rank the classes as the method does.
  constexpr double kLeastSlope = 0.05;
  weights(0) = std::max(weights(0), kLeastSlope);
  weights(1) = std::max(weights(1), kLeastSlope - weights(0));
  weights(4) = std::max(weights(4), kLeastSlope);
  return weights;
}

}  // namespace

Calibration Calibration::fit(const std::vector<Survey>& surveys, const Scales& scales) {
  return {scales, fit_weights(surveys, Weights{2.5, 0, -2, 0, 1, -0.5, 0, 0, 0, 0})};
}

Calibration Calibration::fit_to_logits(std::vector<Survey> surveys) {
  constexpr double kSpread = 4;  // about that of a strong model's logits
  const Scales scales{{0, kSpread}, {0, kSpread}};
  for (Survey& survey : surveys) survey.scales = scales;
  return {scales, fit_weights(surveys, Weights{kSpread, 0, 0, 0, kSpread, 0, 0, 0, 0, 0})};
}

Scores Calibration::terms(const Vector& shots, Index classes) const {
  const Design design(shots, classes - shots.size());
  Scores terms(4, classes + 1);
  terms << (design.of_z * weights).transpose().cast<float>(), design.factors_on_traits(weights);
  for (Index c = 0; c < classes; ++c) {
    const Scale scale = c < shots.size() ? scales.photographed : scales.text_only;
    terms(0, c) /= static_cast<float>(scale.spread);
    terms(1, c) -= terms(0, c) * static_cast<float>(scale.mean);
  }
  return terms;
}

std::pair<Symbolic, Symbolic> Calibration::to_evidence(const Symbolic& scores,
                                                       const Vector& shots) const {
  const Matrix factors = terms(shots, scores.cols()).cast<double>();
  const std::vector<Index> photographed = index_range(0, shots.size());
  std::vector<Symbolic> traits{scores.columns({0}) * 0.0 + 1.0};
  for (const auto [factor, offset] : soft_maxima(scales.photographed, shots.size()))
    traits.push_back(photographed.empty()
                         ? traits.front()
                         : (scores.columns(photographed) * factor).log_sum_exp() - offset);
  const Symbolic of_traits =
      Symbolic::side_by_side(traits).products(factors.bottomRows(3).transpose());
  const Symbolic own = scores * scores.constant(factors.topLeftCorner(1, scores.cols()));
  return {own + of_traits.columns(index_range(0, scores.cols())),
          of_traits.columns({scores.cols()})};
}

}  // namespace wac
