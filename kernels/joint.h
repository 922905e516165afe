// The steps of --joint, which host/calibration/joint.cpp puts together.
#pragma once

#include "kernels/answers.h"

namespace wac {

// How likely each image is to be of anything related, and of a text-only class.
struct JointShares {
  View<const float> origins;
  float* related;
  float* text_only;

  WAC_SHARED void operator()(Index /*row*/, Index i) const {
    related[i] = 1 - origins(i, kOfUnrelated);
    text_only[i] = lesser(bounded_exp(origins(i, kTextOnly)), related[i]);
  }
};

// A team per image: votes = its share * softmax(scale * logits - handicaps).
struct CastVotes {
  // A vote this far below the image's largest changes nothing, and zeros make products quicker.
  static constexpr float kLeastExponent = -12;

  View<const float> logits;
  float scale;
  const float* handicaps;
  const float* shares;
  View<float> votes;
  float* largest;

  template <class Team>
  WAC_SHARED void operator()(Team& team, Index i) const {
    float* row = votes.row(i);
    const auto logit = [own = logits.row(i), scale = scale, handicaps = handicaps](Index c) {
      return scale * own[c] - handicaps[c];
    };
    const float top = team.best(votes.cols, logit).value;
    const double total = team.sum(votes.cols, [=](Index c) {
      const float odds = bounded_exp(logit(c) - top);
      return row[c] = logit(c) - top < kLeastExponent ? 0 : odds;
    });
    const auto factor = static_cast<float>(shares[i] / total);
    team.for_each(votes.cols, [=](Index c) { row[c] *= factor; });
    team.once([&] { largest[i] = factor; });
  }
};

// Replaces an image's product with a centroid by a logit. The cosine leaves out the image's own
// vote, which would only confirm itself.
struct JointLogits {
  View<float> products;
  View<const float> votes;
  const float* image_lengths;  // squared
  const float* centroid_lengths;
  float concentration;
  View<const float> written;
  float trust;
  const float* handicaps;

  WAC_SHARED void operator()(Index i, Index c) const {
    const float own = votes(i, c) * image_lengths[i];
    const float squared = centroid_lengths[c] - votes(i, c) * (2 * products(i, c) - own);
    products(i, c) = trust * written(i, c) - handicaps[c] +
                     concentration * (products(i, c) - own) / root(greater(squared, 1e-6F));
  }
};

// A team per row.
struct LogSoftmax {
  View<float> logits;

  template <class Team>
  WAC_SHARED void operator()(Team& team, Index i) const {
    normalize(team, logits.row(i), logits.cols);
  }
};

}  // namespace wac
