#include "host/calibration/novelty.h"

namespace wac {
namespace {

// Each one costs as much to score as a class does.
constexpr Index kMostPrototypes = 32;
constexpr double kLeastSpread = 0.02;

// Again and again the class that is least like those already taken, so that no odd one is missed.
std::vector<Index> farthest_first(const MatrixOf<float>& looks) {
  std::vector<Index> taken;
  Eigen::VectorXf nearest = Eigen::VectorXf::Constant(looks.rows(), -2);
  Index next = 0;
  (looks * looks.colwise().mean().eval().transpose()).maxCoeff(&next);
  while (std::ssize(taken) < std::min(looks.rows(), kMostPrototypes)) {
    taken.push_back(next);
    nearest = nearest.cwiseMax(looks * looks.row(next).transpose());
    nearest(next) = 2;
    nearest.minCoeff(&next);
  }
  return taken;
}

}  // namespace

Novelty Novelty::fit(MatrixOf<float> looks, MatrixOf<float> photos, const Labels& labels) {
  for (auto look : looks.rowwise()) look.stableNormalize();
  for (auto photo : photos.rowwise()) photo.stableNormalize();
  const std::vector<Index> classes = farthest_first(looks);
  Novelty novelty{looks(classes, Eigen::all).cast<double>()};

  Scores cosines = photos * Scores(looks(classes, Eigen::all)).transpose();
  for (Index i = 0; i < cosines.rows(); ++i) {
    const Index own = std::ranges::find(classes, labels[i]) - classes.begin();
    if (own < cosines.cols()) cosines(i, own) = -1;
  }
  const Eigen::ArrayXd nearest = cosines.rowwise().maxCoeff().cast<double>();
  novelty.mean = nearest.mean();
  novelty.spread = std::max(std::sqrt((nearest - novelty.mean).square().mean()), kLeastSpread);
  return novelty;
}

}  // namespace wac
