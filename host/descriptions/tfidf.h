#pragma once

#include <Eigen/SparseCore>
#include <string>
#include <vector>

#include "host/core/matrix.h"
#include "host/descriptions/corpus.h"

namespace wac {

using SparseRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

enum class TermWeight {
  kSublinear,  // (1 + ln count) * idf
  kCount,      // count * idf
  kBinary,     // 1
  kEarly,      // count^0.75 * idf, where a mention counts for less the later it comes
};

// What kEarly counts a text's i-th term as. Descriptions put what matters most first.
inline double early_mention(Index i) { return 1 / (1 + i / 100.0); }

struct Vocabulary {
  std::vector<std::string> terms;  // sorted bytewise
  Vector idf;                      // 1 + ln((1 + documents) / (1 + documents with the term))
};

// The terms that occur in the documents.
Vocabulary fit_vocabulary(const Corpus& corpus);

// A row of unit length per document, and a column per term of the vocabulary, which may
// come from another corpus. Other terms are ignored, and a document of only those is all zero.
SparseRows weigh_terms(const Corpus& corpus, const Vocabulary& vocabulary, TermWeight weight);

// Each row at unit length, unless it is zero.
SparseRows unit_rows(SparseRows rows);

}  // namespace wac
