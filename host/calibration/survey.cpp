#include "host/calibration/survey.h"

#include <random>

#include "host/core/indices.h"

namespace wac {

// In turn, a quarter of the classes get no shot, an eighth one, and an eighth three.
std::vector<Vector> plan_surveys(const Vector& available, Index count, std::uint64_t seed) {
  const Index classes = available.size();
  std::vector<Index> order = index_range(0, classes);
  std::ranges::shuffle(order, std::mt19937_64(seed));
  const Index without = std::max(classes / 4, std::min<Index>(1, classes - 2));
  const Index thinned = classes / 8;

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
