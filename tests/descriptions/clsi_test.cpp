#include "host/descriptions/clsi.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace wac {
namespace {

Matrix basis_of_documents(const Matrix& documents, Index dimensions, Index clusters) {
  return clsi_basis(documents * documents.transpose(), dimensions, clusters) * documents;
}

// A large topic that varies along the second term, and a small topic in the third.
Matrix two_topics() { return Matrix{{3, 1, 0}, {3, -1, 0}, {3, 1, 0}, {3, -1, 0}, {0, 0, 1}}; }

TEST(Clsi, OneClusterGivesTheLeadingSingularVectors) {
  EXPECT_TRUE(
      basis_of_documents(two_topics(), 2, 1).cwiseAbs().isApprox(Matrix{{1, 0, 0}, {0, 1, 0}}));
}

TEST(Clsi, ASmallClusterGetsADirectionOfItsOwn) {
  EXPECT_TRUE(
      basis_of_documents(two_topics(), 2, 2).cwiseAbs().isApprox(Matrix{{1, 0, 0}, {0, 0, 1}}));
}

TEST(Clsi, StopsAtTheRankOfTheDocuments) {
  const Matrix documents = two_topics();
  const Matrix basis = basis_of_documents(documents, 100, 100);
  EXPECT_EQ(basis.rows(), 3);
  EXPECT_TRUE((documents * basis.transpose() * basis).isApprox(documents));
  EXPECT_EQ(basis_of_documents(Matrix::Zero(4, 2), 3, 2).rows(), 0);
}

TEST(Clsi, IsOrthonormalWhateverTheDuplicatesAndEmptyDocuments) {
  EXPECT_TRUE(rc::check([] {
    Matrix documents(*rc::gen::inRange(1, 20), *rc::gen::inRange(1, 12));
    for (double& value : documents.reshaped()) value = *rc::gen::element(0, 0, 1, 2);
    const Index dimensions = *rc::gen::inRange(1, 12);
    const Matrix basis = basis_of_documents(documents, dimensions, *rc::gen::inRange(1, 8));
    RC_ASSERT(basis.rows() <= dimensions);
    RC_ASSERT((basis * basis.transpose()).isIdentity(1e-6));
    RC_ASSERT(basis.rows() == dimensions ||
              (documents * basis.transpose() * basis - documents).isZero(1e-3));
  }));
}

}  // namespace
}  // namespace wac
