#include "host/descriptions/clsi.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace wac {
namespace {

using DocumentCluster = std::vector<Index>;
using GramEigenSolver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

// A squared length below this share of the longest document's is taken for rounding error.
constexpr double kNegligibleShare = 1e-8;

struct SingularDirection {
  bool leads_its_cluster;
  double energy;
  Vector coefficients;  // per document, of unit length
};

// The summed squared distance of the documents from their mean.
double cluster_scatter(const Matrix& gram, const DocumentCluster& cluster) {
  const Matrix block = gram(cluster, cluster);
  return block.trace() - block.sum() / block.rows();
}

// Boley's principal direction divisive partitioning, which needs no random start.
std::vector<DocumentCluster> divide_documents(const Matrix& gram, Index count, double negligible) {
  std::vector<DocumentCluster> clusters{DocumentCluster(gram.rows())};
  std::iota(clusters[0].begin(), clusters[0].end(), 0);
  std::vector<double> scatters{cluster_scatter(gram, clusters[0])};
  while (std::ssize(clusters) < count) {
    const Index widest = std::ranges::max_element(scatters) - scatters.begin();
    if (scatters[widest] <= negligible) break;
    const DocumentCluster whole = std::exchange(clusters[widest], {});
    Eigen::MatrixXd centred = gram(whole, whole);
    centred.rowwise() -= centred.colwise().mean().eval();
    centred.colwise() -= centred.rowwise().mean().eval();
    const Vector side = GramEigenSolver(centred).eigenvectors().rightCols<1>();

    clusters.emplace_back();
    for (Index i = 0; i < side.size(); ++i) {
      (side[i] > 0 ? clusters[widest] : clusters.back()).push_back(whole[i]);
    }
    scatters[widest] = cluster_scatter(gram, clusters[widest]);
    scatters.push_back(cluster_scatter(gram, clusters.back()));
  }
  return clusters;
}

// Each cluster's leading direction, and then all the others by falling singular value.
std::vector<SingularDirection> ranked_directions(const Matrix& gram,
                                                 const std::vector<DocumentCluster>& clusters) {
  std::vector<SingularDirection> directions;
  for (const DocumentCluster& cluster : clusters) {
    const GramEigenSolver solver(Eigen::MatrixXd(gram(cluster, cluster)));
    for (Index i = 0; i < std::ssize(cluster); ++i) {
      Vector coefficients = Vector::Zero(gram.rows());
      coefficients(cluster) = solver.eigenvectors().col(i);
      directions.push_back(
          {i + 1 == std::ssize(cluster), solver.eigenvalues()[i], std::move(coefficients)});
    }
  }
  std::ranges::stable_sort(directions, std::greater(), [](const SingularDirection& direction) {
    return std::pair(direction.leads_its_cluster, direction.energy);
  });
  return directions;
}

}  // namespace

Matrix clsi_basis(const Matrix& gram, Index dimensions, Index clusters) {
  Matrix basis(std::min(dimensions, gram.rows()), gram.rows());
  if (basis.size() == 0) return basis;
  const double negligible = kNegligibleShare * gram.diagonal().maxCoeff();
  const auto directions =
      ranked_directions(gram, divide_documents(gram, std::min(clusters, basis.rows()), negligible));

  // Gram-Schmidt in the inner product of `gram`. A second pass removes the first's rounding error.
  Index found = 0;
  for (const SingularDirection& direction : directions) {
    if (found == basis.rows()) break;
    Vector rest = direction.coefficients;
    for (int pass = 0; pass < 2; ++pass) {
      const Vector overlaps = basis.topRows(found) * (gram * rest);
      rest -= basis.topRows(found).transpose() * overlaps;
    }
    const double squared_length = rest.dot(gram * rest);
    if (squared_length > negligible) basis.row(found++) = rest / std::sqrt(squared_length);
  }
  return basis.topRows(found);
}

}  // namespace wac
