#include "host/descriptions/tfidf.h"

#include <gmock/gmock.h>

#include <cmath>

namespace wac {
namespace {

class Tfidf : public testing::Test {
 protected:
  static Corpus corpus_of(const std::vector<std::string_view>& texts) {
    return tokenize(texts, Stemming::kNone);
  }

  void expect_direction(const SparseRows& rows, Index row, const Eigen::RowVector3d& direction) {
    EXPECT_TRUE(Matrix(rows).row(row).isApprox(direction.normalized())) << Matrix(rows);
  }

  const Corpus corpus_ = corpus_of({"wing red red red", "blue wing"});
  const Vocabulary vocabulary_ = fit_vocabulary(corpus_);
  const double rare_idf_ = 1 + std::log(3.0 / 2.0);
};

TEST_F(Tfidf, FitsSortedTermsAndTheirRarity) {
  EXPECT_THAT(vocabulary_.terms, testing::ElementsAre("blue", "red", "wing"));
  EXPECT_TRUE(vocabulary_.idf.isApprox(Eigen::Vector3d(rare_idf_, rare_idf_, 1)));
}

TEST_F(Tfidf, FollowsEachWeighting) {
  const auto rows = [&](TermWeight weight) { return weigh_terms(corpus_, vocabulary_, weight); };
  expect_direction(rows(TermWeight::kSublinear), 0, {0, (1 + std::log(3)) * rare_idf_, 1});
  expect_direction(rows(TermWeight::kCount), 0, {0, 3 * rare_idf_, 1});
  expect_direction(rows(TermWeight::kBinary), 0, {0, 1, 1});
  expect_direction(rows(TermWeight::kCount), 1, {rare_idf_, 0, 1});
}

TEST_F(Tfidf, WeighsAnotherCorpusAndIgnoresItsUnknownTerms) {
  const SparseRows rows = weigh_terms(corpus_of({"green", "amber wing pink blue zebra"}),
                                      vocabulary_, TermWeight::kCount);
  EXPECT_EQ(rows.row(0).nonZeros(), 0);
  expect_direction(rows, 1, {rare_idf_, 0, 1});
}

}  // namespace
}  // namespace wac
