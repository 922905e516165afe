// Clustered Latent Semantic Indexing (Zeimpekis and Gallopoulos, 2005).
#pragma once

#include "host/core/matrix.h"

namespace wac {

// From the inner products of documents, `gram` = D * D^T, the coefficients A of an orthonormal
// basis A * D: the leading singular vectors of each of at most `clusters` clusters of documents.
// A new text x is reduced to A * (D * x). A has a column per document and `dimensions` rows, or
// fewer if the documents span less. One cluster gives plain latent semantic indexing.
Matrix clsi_basis(const Matrix& gram, Index dimensions, Index clusters);

}  // namespace wac
