#include "host/descriptions/explanation.h"

#include <fmt/core.h>

#include "host/core/indices.h"
#include "host/core/parallel.h"

namespace wac {
namespace {

constexpr Index kSeenClassesKept = 10;
constexpr Index kWordsKept = 20;

template <class Name>
std::vector<Influence> strongest(const Vector& weights, Index count, Name name) {
  std::vector<Influence> influences;
  for (const Index i : indices_of_largest(weights.size(), count, weights)) {
    if (weights(i) > 0) influences.push_back({name(i), weights(i)});
  }
  return influences;
}

}  // namespace

std::vector<Explanation> explain(const ClassEncoder& encoder, const ClassVectors& vectors,
                                 const Matrix& mixtures,
                                 const std::vector<std::string>& class_names) {
  const SparseRows seen_by_term = encoder.seen.values.transpose();
  std::vector<Explanation> explanations(mixtures.rows());
  parallel_for(mixtures.rows(), [&](Index c) {
    const Vector mixture = mixtures.row(c);
    explanations[c].seen_classes =
        strongest(mixture, kSeenClassesKept, [&](Index i) { return class_names[i]; });
    if (encoder.kind == Descriptions::Kind::kGram) return;

    std::vector<Index> terms;
    Vector shares(vectors.values.row(c).nonZeros());
    for (SparseRows::InnerIterator term(vectors.values, c); term; ++term) {
      shares(std::ssize(terms)) = term.value() * seen_by_term.row(term.col()).dot(mixture);
      terms.push_back(term.col());
    }
    explanations[c].words = strongest(shares / shares.cwiseMax(0).sum(), kWordsKept, [&](Index i) {
      return encoder.spellings.empty() ? fmt::format("feature {}", terms[i] + 1)
                                       : encoder.spellings[terms[i]];
    });
  });
  return explanations;
}

}  // namespace wac
