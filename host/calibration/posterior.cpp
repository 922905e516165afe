#include "host/calibration/posterior.h"

namespace wac {

Posterior::Posterior(Backend& backend, const Candidates& candidates,
                     const std::optional<Calibration>& calibration, const Vector& shots,
                     const Novelty& novelty)
    : backend_(backend),
      shares_(to_device<float>(backend, candidates.shares().matrix(), "shares")) {
  std::vector<Index> order = candidates.among_;
  const Index asked = std::ssize(order);
  order.insert(order.end(), candidates.excluded_.begin(), candidates.excluded_.end());
  order_ = to_device(backend, order, "the classes' order");
  const Scale scale = calibration ? calibration->scales.photographed : Scale();
  if (calibration) {
    const Index classes = order_.cols;
    order.push_back(classes);
    Scores terms = calibration->terms(shots, classes)(Eigen::all, order);
    terms.row(1).head(asked) += candidates.log_priors_;
    terms.row(1).segment(asked, classes - asked).array() -= std::log(classes - asked);
    terms_ = to_device<float>(backend, terms, "the calibration");
  }
  weigher_ = {.order = order_.data,
              .seen = shots.size(),
              .photographed = candidates.photographed(),
              .asked = asked,
              .terms = terms_,
              .score_mean = static_cast<float>(scale.mean),
              .score_spread = static_cast<float>(scale.spread),
              .cosine_mean = static_cast<float>(novelty.mean),
              .cosine_spread = static_cast<float>(novelty.spread),
              .lookalike_share = candidates.lookalike_share_,
              .is_matched = candidates.is_matched_};
}

void Posterior::weigh(In<float> scores, In<float> cosines, Evidence out) const {
  WeighImages body = weigher_;
  body.scores = scores;
  body.cosines = cosines;
  body.classes = out.classes;
  body.origins = out.origins;
  backend_.for_each_team(scores.rows, body);
}

void Posterior::estimate_shares(In<float> origins) {
  // A text-only class may look just like a photographed one, and all of its photos then pass for
  // the other. Chosen on simulated surveys.
  constexpr float kTextOnlyLookalikes = 0.25F;
  const Buffer<float> work(backend_, kOrigins + 1, origins.rows, "the origins' likelihoods");
  backend_.for_each_team(1, EstimateShares{origins, weigher_.is_matched ? 0 : kTextOnlyLookalikes,
                                           work, shares_.data});
}

void Posterior::apply_shares(View<float> origins, bool is_closed) const {
  if (!is_raw()) backend_.for_each(1, origins.rows, ApplyShares{shares_.data, is_closed, origins});
}

Shares Posterior::shares() const { return to_host(backend_, shares_.view()); }

}  // namespace wac
