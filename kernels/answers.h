// From raw scores to answers. host/calibration fits the weights and says what they mean.
#pragma once

#include "kernels/scalar.h"

namespace wac {

// Where a photo may come from. The last three together are "other".
enum Origin {
  kPhotographed,
  kTextOnly,
  kExcluded,  // a class of the model that was not asked for
  kUnlisted,  // a related class that the model lacks
  kUnrelated,
  kOrigins,
};
// After a logarithm per origin, an image's row has two probabilities. The first is NaN if its
// scores overflowed.
enum Outlook { kOther = kOrigins, kOfUnrelated, kOriginColumns };

constexpr float kImpossible = -1e30F;
constexpr float kEvenNovelty = 1.3F;  // at which a photo is as likely unrelated as not
constexpr float kNoveltySteepness = 6;

// Vector exp falls back to scalar code for results near underflow.
WAC_SHARED float bounded_exp(float value) { return exponential(greater(value, -80.0F)); }

// ln sum(exp(values)), by one thread.
WAC_SHARED float log_total(const float* values, int count) {
  float top = kImpossible;
  for (int i = 0; i < count; ++i) top = greater(top, values[i]);
  float total = 0;
  for (int i = 0; i < count; ++i) total += bounded_exp(values[i] - top);
  return top + logarithm(total);
}

// Makes logits the logarithms of probabilities, and returns what it subtracted.
template <class Team>
WAC_SHARED float normalize(Team& team, float* logits, Index count) {
  if (count == 0) return kImpossible;
  const float top = team.best(count, [=](Index i) { return logits[i]; }).value;
  const float rest =
      logarithm(team.sum(count, [=](Index i) { return bounded_exp(logits[i] - top); }));
  team.for_each(count, [=](Index i) { logits[i] = logits[i] - top - rest; });
  return top + rest;
}

// A team per image. It leaves log-probabilities within the photographed and within the text-only
// classes, and each origin's log-likelihood. With no terms it only puts the scores in order.
struct WeighImages {
  View<const float> scores;   // a column per class, the `seen` ones first
  View<const float> cosines;  // to the prototypes, if any
  // The columns of `classes`: the photographed classes that are asked for, the text-only ones up to
  // `asked`, and the rest.
  const Index* order;
  Index seen;
  Index photographed;
  Index asked;
  // In that order, and then for an unlisted class: the factors on the class's score, 1, u and v.
  View<const float> terms;
  float score_mean;
  float score_spread;
  float cosine_mean;
  float cosine_spread;
  float lookalike_share;  // of unlisted classes that look just like a listed one
  bool is_matched;        // so that the listed one may be text-only
  View<float> classes;
  View<float> origins;

  template <class Team>
  WAC_SHARED void operator()(Team& team, Index image) const {
    const float* raw = scores.row(image);
    float* out = classes.row(image);
    const double size = team.sum(scores.cols, [=](Index c) { return magnitude(raw[c]); });
    const bool is_finite = size < 1e30;
    float logs[kOrigins] = {};
    if (terms.rows > 0 && is_finite) {
      weigh(team, image, logs);
    } else {
      team.for_each(asked, [=, order = order](Index c) { out[c] = raw[order[c]]; });
    }
    team.once([&] {
      for (int o = 0; o < kOrigins; ++o) origins(image, o) = logs[o];
      origins(image, kOther) = is_finite ? 0 : NAN;
      origins(image, kOfUnrelated) = 0;
    });
  }

  template <class Team>
  WAC_SHARED void weigh(Team& team, Index image, float* logs) const {
    const float* raw = scores.row(image);
    float* out = classes.row(image);
    float u = 0;
    float v = 0;
    if (seen > 0) {
      const float top = team.best(seen, [=](Index c) { return raw[c]; }).value;
      const float factor = 1 / score_spread;
      const double total = team.sum(seen, [=](Index c) {
        return out[c] = exponential(greater(factor * (raw[c] - top), -26.0F));
      });
      const double cubes = team.sum(seen, [=](Index c) { return out[c] * out[c] * out[c]; });
      u = factor * (top - score_mean) + logarithm(total / seen);
      v = 3 * factor * (top - score_mean) + logarithm(cubes / seen);
    }
    const auto of_traits = [=, terms = terms](Index c) {
      return terms(1, c) + u * terms(2, c) + v * terms(3, c);
    };
    team.for_each(scores.cols, [=, order = order, slopes = terms.data](Index c) {
      out[c] = slopes[c] * raw[order[c]] + of_traits(c);
    });
    logs[kPhotographed] = normalize(team, out, photographed);
    logs[kTextOnly] = normalize(team, out + photographed, asked - photographed);
    logs[kExcluded] = normalize(team, out + asked, scores.cols - asked);
    logs[kUnlisted] = of_traits(scores.cols);

    // Only differences count, and beside huge evidence the terms added below would round away.
    const float top = greater(greater(logs[0], logs[1]), greater(logs[2], logs[3]));
    for (int o = 0; o < kUnrelated; ++o) logs[o] -= top;
    const float lookalike =
        greater(logs[kPhotographed], is_matched ? logs[kTextOnly] : kImpossible);
    const float mixture[] = {logs[kUnlisted] + logarithm(1 - lookalike_share),
                             lookalike + logarithm(lookalike_share)};
    logs[kUnlisted] = log_total(mixture, 2);

    // An unrelated photo's scores are as likely as any other's, so its novelty alone decides.
    const float* cosine = cosines.row(image);
    const float nearest = team.best(cosines.cols, [=](Index p) { return cosine[p]; }).value;
    const float novelty = cosines.cols > 0 ? (cosine_mean - nearest) / cosine_spread : 0;
    logs[kUnrelated] =
        log_total(logs, kUnrelated) - logarithm(3) + kNoveltySteepness * (novelty - kEvenNovelty);
  }
};

// One team. Replaces the origins' cautious shares by the likeliest for a batch, by expectation and
// maximization. The constants were chosen on simulated surveys of birds and of flowers.
struct EstimateShares {
  static constexpr int kRounds = 50;
  static constexpr float kAnchorPhotos = 10;  // that the cautious shares are worth
  // Unlisted classes are told from listed ones so weakly that a slight bias in the evidence would
  // swing their share. So in each round it goes this part of the way back, however large the batch.
  static constexpr float kUnlistedFirmness = 0.15F;

  View<const float> origins;
  float text_only_lookalikes;  // the part of text-only photos that pass for a photographed class
  View<float> work;            // kOrigins + 1 rows, and a column per image
  float* shares;

  template <class Team>
  WAC_SHARED void operator()(Team& team, Index /*problem*/) const {
    const Index images = origins.rows;
    team.for_each(images, [*this](Index i) {
      float top = kImpossible;
      for (int o = 0; o < kOrigins; ++o) top = greater(top, origins(i, o));
      for (int o = 0; o < kOrigins; ++o)
        work(o, i) = exponential(greater(origins(i, o) - top, -60.0F));
      work(kTextOnly, i) += text_only_lookalikes * (work(kPhotographed, i) - work(kTextOnly, i));
    });
    float now[kOrigins];
    for (int o = 0; o < kOrigins; ++o) now[o] = shares[o];
    float* inverse_totals = work.row(kOrigins);
    for (int round = 0; round < kRounds; ++round) {
      team.for_each(images, [=, work = work](Index i) {
        inverse_totals[i] = 1 / (now[0] * work(0, i) + now[1] * work(1, i) + now[2] * work(2, i) +
                                 now[3] * work(3, i) + now[4] * work(4, i));
      });
      for (int o = 0; o < kOrigins; ++o) {
        const float* own = work.row(o);
        const double photos =
            now[o] * team.sum(images, [=](Index i) { return own[i] * inverse_totals[i]; });
        now[o] = (photos + kAnchorPhotos * shares[o]) / (images + kAnchorPhotos);
      }
      const float back =
          kUnlistedFirmness * (shares[kUnlisted] * (1 - now[kUnrelated]) - now[kUnlisted]);
      now[kUnlisted] += back;
      for (float& share : now) share /= 1 + back;
    }
    team.once([&] {
      for (int o = 0; o < kOrigins; ++o) shares[o] = now[o];
    });
  }
};

// Turns each image's log-likelihoods into log-probabilities. If the question is closed, the first
// two are given that it is of a listed class.
struct ApplyShares {
  const float* shares;
  bool is_closed;
  View<float> origins;

  WAC_SHARED void operator()(Index /*row*/, Index image) const {
    float* logs = origins.row(image);
    for (int o = 0; o < kOrigins; ++o) logs[o] += logarithm(greater(shares[o], 1e-30F));
    const float total = log_total(logs, kOrigins);
    const float listed = is_closed ? log_total(logs, kExcluded) : total;
    for (int o = 0; o < kOrigins; ++o) logs[o] -= o < kExcluded ? listed : total;
    logs[kOfUnrelated] = bounded_exp(logs[kUnrelated]);
    const float other =
        bounded_exp(logs[kExcluded]) + bounded_exp(logs[kUnlisted]) + logs[kOfUnrelated];
    logs[kOther] += is_closed ? 0 : lesser(other, 1.0F);
  }
};

// A team per image. Adds its origin's logarithm to each class's, and finds the best classes in
// turn.
struct RankClasses {
  View<float> classes;
  View<const float> origins;
  Index photographed;
  View<Index> best;
  View<float> best_scores;

  template <class Team>
  WAC_SHARED void operator()(Team& team, Index image) const {
    float* row = classes.row(image);
    const auto add = [&](float* values, Index count, float term) {
      team.for_each(count, [=](Index c) { values[c] += term; });
    };
    add(row, photographed, origins(image, kPhotographed));
    add(row + photographed, classes.cols - photographed, origins(image, kTextOnly));
    Best<float> last{kInfinity<float>, 0};
    for (Index k = 0; k < best.cols; ++k) {
      last = team.best(classes.cols, [=](Index c) {
        const float value = row[c];
        const bool is_left = (value < last.value) | ((value == last.value) & (c > last.index));
        return is_left ? value : -kInfinity<float>;
      });
      team.once([&] {
        best(image, k) = last.index;
        best_scores(image, k) = last.value;
      });
    }
  }
};

}  // namespace wac
