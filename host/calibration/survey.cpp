#include "host/calibration/survey.h"

#include <random>

#include "host/core/indices.h"

namespace wac {

namespace {

Scale scale_of(const ConstScoreBlock& scores) {
  if (scores.size() == 0) return {};
  const auto values = scores.cast<double>().array();
  const double mean = values.mean();
  const double spread = std::sqrt((values - mean).square().mean());
  return {mean, spread > 1e-5 * std::abs(mean) ? spread : std::max(std::abs(mean), 1.0)};
}

}  // namespace

Scales Scales::of(const Scores& scores, Index seen, Index written) {
  return {scale_of(scores.leftCols(seen)), scale_of(scores.middleCols(seen, written))};
}

// In turn, a quarter of the classes get no shot, an eighth one, and an eighth three.
std::vector<Vector> plan_surveys(const Vector& available, Index count, bool thins,
                                 std::uint64_t seed) {
  const Index classes = available.size();
  std::vector<Index> order = index_range(0, classes);
  std::ranges::shuffle(order, std::mt19937_64(seed));
  const Index without = std::max(classes / 4, std::min<Index>(2, classes - 2));
  const Index thinned = thins ? classes / 8 : 0;

  std::vector<Vector> plans;
  for (Index survey = 0; survey < count; ++survey) {
    Vector shots = available;
    for (Index turn = 0; turn < without + 2 * thinned; ++turn) {
      double& own = shots(order[(survey * without + turn) % classes]);
      own = std::min(own, turn < without ? 0.0 : turn < without + thinned ? 1.0 : 3.0);
    }
    if ((shots.array() > 0).count() >= 2) plans.push_back(shots);
  }
  return plans;
}

}  // namespace wac
