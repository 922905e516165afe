// The bodies that take scores to answers, against the same steps in plain probabilities.
#include <cmath>
#include <numeric>

#include "host/core/indices.h"
#include "host/device/operations.h"
#include "host/solvers/conformance/cases.h"

namespace wac::conformance {
namespace {

constexpr double kLogTolerance = 2e-5;

double total_over(Index first, Index end, const std::function<double(Index)>& term) {
  double total = 0;
  for (Index i = first; i < end; ++i) total += term(i);
  return total;
}

// The classes are asked for in reverse, and the last of them not at all.
void weighed_images(Backend& backend) {
  const Formula score = noise(1);
  const Formula term = noise(2);
  for (const Shape shape : {Shape{3, 5}, Shape{2, 301}}) {
    const Index classes = shape.cols;
    const Index edges[] = {0, classes / 2, classes - 1, classes};
    const Probe<float> scores(backend, shape, score);
    const Probe<float> cosines(backend, {shape.rows, 2}, [](Index, Index p) { return 0.25 * p; });
    const Probe<Index> order(backend, {1, classes},
                             [&](Index, Index c) { return classes - 1 - c; });
    const Probe<float> terms(backend, {4, classes + 1}, term);
    const Probe<float> out(backend, shape, unset());
    const Probe<float> origins(backend, {shape.rows, kOriginColumns}, unset());
    backend.for_each_team(
        shape.rows, WeighImages{scores, cosines, order.data, 3, edges[1], edges[2], terms, 0.5, 2,
                                0.75, 0.5, 0.25, false, out, origins});

    const auto odds = [&](Index r, Index c) {
      const auto soft = [&](double k) {
        return std::log(
            total_over(0, 3, [&](Index s) { return std::exp(k * (score(r, s) - 0.5) / 2); }) / 3);
      };
      const double own = c < classes ? term(0, c) * score(r, classes - 1 - c) : 0;
      return std::exp(own + term(1, c) + soft(1) * term(2, c) + soft(3) * term(3, c));
    };
    const auto of_side = [&](Index r, Index side) {
      return total_over(edges[side], edges[side + 1], [&](Index c) { return odds(r, c); });
    };
    out.expect(
        "a class's evidence",
        [&](Index r, Index c) {
          return std::log(odds(r, c) / of_side(r, c < edges[1] ? 0 : c < edges[2] ? 1 : 2));
        },
        kLogTolerance);
    origins.expect(
        "an origin's evidence",
        [&](Index r, Index o) {
          std::vector<double> of{of_side(r, 0), of_side(r, 1), of_side(r, 2), odds(r, classes)};
          const double top = std::ranges::max(of);
          of[kUnlisted] = 0.75 * of[kUnlisted] + 0.25 * of[kPhotographed];
          of.push_back(std::reduce(of.begin(), of.end()) / 3 *
                       std::exp(kNoveltySteepness * (1 - kEvenNovelty)));
          return o < kOrigins ? std::log(of[o] / top) : 0;
        },
        kLogTolerance);
  }
}

// Each image has one possible origin, so the shares come to the counts.
void shares_of_origins(Backend& backend) {
  constexpr Index kImages = 700;
  const auto origin = [](Index i) { return i % 7 == 0 ? kTextOnly : kPhotographed; };
  const Probe<float> origins(backend, {kImages, kOriginColumns}, [&](Index i, Index o) {
    return o == origin(i) || o >= kOrigins ? 0 : -50;
  });
  const Probe<float> work(backend, {kOrigins + 1, kImages}, unset());
  const Probe<float> shares(backend, {1, kOrigins}, [](Index, Index o) { return o < 2 ? 0.5 : 0; });
  backend.for_each_team(1, EstimateShares{origins, 0, work, shares.data});
  const auto share = [](Index /*row*/, Index o) {
    return o < 2 ? (o == 0 ? 605 : 105) / 710.0 : 0;
  };
  shares.expect("an estimated share", share, kLogTolerance);

  for (const bool is_closed : {false, true}) {
    const Probe<float> logs(backend, {37, kOriginColumns},
                            [](Index i, Index o) { return o < kOrigins ? noise(1)(i, o) : 0; });
    const Probe<float> given(backend, {1, kOrigins}, [](Index, Index o) { return (o + 1) / 15.0; });
    backend.for_each(1, logs.rows, ApplyShares{given.data, is_closed, logs});
    logs.expect(
        "an origin's probability",
        [&](Index i, Index o) {
          const auto odds = [&](Index own) { return (own + 1) * std::exp(noise(1)(i, own)); };
          const double all = total_over(0, kOrigins, odds);
          if (o == kOther) return is_closed ? 0 : total_over(kExcluded, kOrigins, odds) / all;
          if (o == kOfUnrelated) return odds(kUnrelated) / all;
          return std::log(odds(o) /
                          (is_closed && o < kExcluded ? total_over(0, kExcluded, odds) : all));
        },
        kLogTolerance);
  }
}

void ranked_classes(Backend& backend) {
  const auto given = [](Index r, Index c) { return std::round(9 * noise(1)(r, c)); };  // with ties
  for (const Shape shape : {Shape{1, 1}, Shape{7, 13}, Shape{3, 1031}}) {
    const Shape top{shape.rows, std::min<Index>(13, shape.cols)};
    const Probe<float> classes(backend, shape, given);
    const Probe<float> origins(backend, {shape.rows, 2},
                               [](Index r, Index o) { return r - 2 * o; });
    const Probe<Index> best(backend, top, constant(-1));
    const Probe<float> best_scores(backend, top, unset());
    backend.for_each_team(shape.rows,
                          RankClasses{classes, origins, shape.cols / 2, best, best_scores});
    const auto score = [&](Index r, Index c) {
      return given(r, c) + r - (c < shape.cols / 2 ? 0 : 2);
    };
    const auto place = [&](Index r, Index k) {
      return indices_of_largest(shape.cols, k + 1, [&](Index c) { return score(r, c); }).back();
    };
    classes.expect("a class's score", score);
    best.expect("a best class", place);
    best_scores.expect("a best score", [&](Index r, Index k) { return score(r, place(r, k)); });
  }
}

void joint_steps(Backend& backend) {
  const Shape shape{7, 131};
  const Formula x = noise(1);
  const Formula y = noise(2);
  const Probe<float> origins(backend, {shape.rows, kOriginColumns},
                             [&](Index i, Index o) { return x(i, o) / 2; });
  const Probe<float> shares(backend, {2, shape.rows}, unset());
  backend.for_each(1, shape.rows, JointShares{origins, shares.row(0), shares.row(1)});
  const auto share = [&](Index side, Index i) {
    return std::min(1 - x(i, kOfUnrelated) / 2, side == 0 ? 9 : std::exp(x(i, kTextOnly) / 2));
  };
  shares.expect("an image's share", share, kLogTolerance);

  const Probe<float> logits(backend, shape, x);
  const Probe<float> handicaps(backend, {1, shape.cols}, y);
  const Probe<float> votes(backend, shape, unset());
  const Probe<float> largest(backend, {1, shape.rows}, unset());
  backend.for_each_team(shape.rows,
                        CastVotes{logits, 3, handicaps.data, shares.row(1), votes, largest.data});
  const auto vote = [&](Index i, Index c) {
    const auto odds = [&](Index own) { return std::exp(3 * x(i, own) - y(0, own)); };
    return share(1, i) * odds(c) / total_over(0, shape.cols, odds);
  };
  votes.expect("a vote", vote, kLogTolerance);
  largest.expect(
      "the largest vote",
      [&](Index, Index i) {
        return vote(i, indices_of_largest(shape.cols, 1, [&](Index c) { return vote(i, c); })[0]);
      },
      kLogTolerance);

  // In one dimension, a cosine is the sign of what the others voted for.
  const Probe<float> products(backend, shape,
                              [&](Index i, Index c) { return 2 * (y(i, c) + 2 + 2 * vote(i, c)); });
  const Probe<float> image_lengths(backend, {1, 1}, constant(4));
  const Probe<float> centroid_lengths(backend, {1, shape.cols}, [&](Index, Index c) {
    return std::pow(y(0, c) + 2 + 2 * vote(0, c), 2);
  });
  backend.for_each(1, shape.cols,
                   JointLogits{products, votes, image_lengths.data, centroid_lengths.data, 5,
                               logits, 0.5, handicaps.data});
  const Formula logit = products.read();
  for (Index c = 0; c < shape.cols; ++c)
    expect_close(logit(0, c), 0.5 * x(0, c) - y(0, c) + 5 * 2, kLogTolerance, "a joint logit", 0,
                 c);

  backend.for_each_team(shape.rows, LogSoftmax{logits});
  logits.expect(
      "a log-probability",
      [&](Index i, Index c) {
        return x(i, c) -
               std::log(total_over(0, shape.cols, [&](Index own) { return std::exp(x(i, own)); }));
      },
      kLogTolerance);
}

}  // namespace

void add_answer_cases(Cases& cases) {
  cases.push_back({"team_weighed_images", weighed_images});
  cases.push_back({"team_shares_of_origins", shares_of_origins});
  cases.push_back({"team_ranked_classes", ranked_classes});
  cases.push_back({"team_joint_steps", joint_steps});
}

}  // namespace wac::conformance
