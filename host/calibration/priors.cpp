#include "host/calibration/priors.h"

#include "host/core/indices.h"

namespace wac {
namespace {

// Chosen on simulated surveys of birds and of flowers.
constexpr float kRelatedShare = 0.1F;
constexpr float kUnrelatedShare = 0.03F;
// An unlisted class may look just like a photographed one. Rehearsals on few classes seldom meet
// such a pair, so it is taken to happen this often, out of this plus the photographed classes.
constexpr float kUnmetLookalikes = 6;

// The share of text-only classes over that of photographed ones, from the same ratio of classes.
double text_only_odds(Priors::Kind kind, double ratio, bool is_matched) {
  // Classes that nobody has photographed tend to be rare, however many they are.
  if (kind == Priors::Kind::kBatch) return ratio / (1 + ratio);
  // As in the benchmarks, which weigh the two sides' accuracies alike: the weaker side needs more
  // than its share of the classes to be named as often. Matching makes it less weak.
  const double favour = is_matched ? 1.4 : 2.5;
  return std::min(3 * favour * ratio, std::max(favour, ratio));
}

}  // namespace

Candidates::Candidates(const std::vector<Index>& among, Index seen, Index classes,
                       const Priors& priors, bool is_matched)
    : lookalike_share_(kUnmetLookalikes /
                       (kUnmetLookalikes + std::max<Index>(seen, is_matched ? 6 : 0))),
      is_matched_(is_matched),
      among_(among),
      excluded_(
          indices_where(classes, [&](Index c) { return !std::ranges::binary_search(among, c); })),
      photographed_(std::ranges::lower_bound(among, seen) - among.begin()) {
  const bool is_given = priors.kind == Priors::Kind::kGiven;
  Eigen::ArrayXd weights = Eigen::ArrayXd::Ones(std::ssize(among));
  if (is_given) weights = (priors.abundances(among) / priors.abundances.maxCoeff()).cwiseMax(1e-30);
  auto of_photographed = weights.head(photographed_);
  auto of_text_only = weights.tail(weights.size() - photographed_);

  double text_only = of_text_only.sum() / weights.sum();
  if (!is_given && text_only > 0 && text_only < 1) {
    const double odds = text_only_odds(priors.kind, text_only / (1 - text_only), is_matched);
    text_only = odds / (1 + odds);
  }
  const float listed = 1 - kRelatedShare - kUnrelatedShare;
  const float excluded = excluded_.empty() ? 0 : kRelatedShare / 2;
  shares_ << listed * (1 - text_only), listed * text_only, excluded, kRelatedShare - excluded,
      kUnrelatedShare;

  of_photographed /= of_photographed.sum();
  of_text_only /= of_text_only.sum();
  log_priors_ = weights.log().cast<float>();
}

std::pair<Symbolic, Symbolic> Candidates::probabilities(const Symbolic& classes,
                                                        const Symbolic& unlisted,
                                                        const Symbolic& novelty,
                                                        bool is_closed) const {
  const auto total = [&](const Symbolic& evidence, const std::vector<Index>& some) {
    return some.empty() ? unlisted * 0.0 + kImpossible : evidence.columns(some).log_sum_exp();
  };
  const Symbolic log_priors = classes.constant(log_priors_.cast<double>());
  const Symbolic asked = classes.columns(among_) + log_priors;
  const Symbolic totals = Symbolic::side_by_side(
      {total(asked, index_range(0, photographed_)),
       total(asked, index_range(photographed_, asked.cols() - photographed_)),
       total(classes, excluded_) - std::log(std::max<double>(excluded_.size(), 1)), unlisted});
  const Symbolic near = totals - totals.row_maxima();
  const Symbolic mixture =
      Symbolic::side_by_side({near.columns({kUnlisted}) + std::log1p(-lookalike_share_),
                              near.columns(index_range(0, is_matched_ ? 2 : 1)).row_maxima() +
                                  std::log(lookalike_share_)});
  const Symbolic related = Symbolic::side_by_side(
      {near.columns({kPhotographed, kTextOnly, kExcluded}), mixture.log_sum_exp()});
  const Symbolic origins =
      Symbolic::side_by_side({related, related.log_sum_exp() - std::log(3.0) +
                                           (novelty - kEvenNovelty) * kNoveltySteepness});

  Symbolic joint = origins + origins.constant(shares_.max(1e-30F).log().cast<double>().matrix());
  if (is_closed) joint = joint.columns({kPhotographed, kTextOnly});
  const Symbolic posterior = joint.apply("Softmax");
  std::vector<Index> origin_of(among_.size(), kTextOnly);
  std::fill_n(origin_of.begin(), photographed_, kPhotographed);
  const Symbolic within = (asked - totals.columns(origin_of)).exp();
  return {within * posterior.columns(origin_of),
          is_closed ? unlisted * 0.0
                    : posterior.columns({kExcluded, kUnlisted, kUnrelated}).row_sums()};
}

Vector Candidates::class_priors(const Shares& shares, bool is_closed) const {
  Vector priors(log_priors_.size() + 1);
  priors << log_priors_.transpose().array().exp().cast<double>(),
      is_closed ? 0 : shares.tail<3>().sum();
  priors.head(photographed_) *= shares(kPhotographed);
  priors.segment(photographed_, log_priors_.size() - photographed_) *= shares(kTextOnly);
  return priors / priors.sum();
}

}  // namespace wac
