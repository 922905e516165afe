#include "host/descriptions/tfidf.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "host/core/error.h"
#include "host/core/parallel.h"

namespace wac {
namespace {

constexpr std::int32_t kNoColumn = -1;
constexpr Index kDocumentsPerTask = 64;

struct WeightedRow {
  std::vector<std::int32_t> columns;  // ascending
  Vector weights;
};

// The vocabulary's column for each term of the corpus. Both lists are sorted.
std::vector<std::int32_t> columns_of_terms(const Corpus& corpus, const Vocabulary& vocabulary) {
  std::vector<std::int32_t> columns;
  auto known = vocabulary.terms.begin();
  for (const std::string& term : corpus.terms) {
    while (known != vocabulary.terms.end() && *known < term) ++known;
    const bool is_known = known != vocabulary.terms.end() && *known == term;
    columns.push_back(is_known ? known - vocabulary.terms.begin() : kNoColumn);
  }
  return columns;
}

double weight_of_term(TermWeight weight, double count, double idf) {
  if (weight == TermWeight::kBinary) return 1;
  if (weight == TermWeight::kEarly) return std::pow(count, 0.75) * idf;
  return (weight == TermWeight::kSublinear ? 1 + std::log(count) : count) * idf;
}

// `counts` is scratch space, an element per column, all zero before and after.
WeightedRow weigh_document(std::span<const std::int32_t> document,
                           std::span<const std::int32_t> column_of_term, const Vector& idf,
                           TermWeight weight, std::vector<double>& counts) {
  WeightedRow row;
  for (Index i = 0; i < std::ssize(document); ++i) {
    const std::int32_t column = column_of_term[document[i]];
    if (column == kNoColumn) continue;
    if (counts[column] == 0) row.columns.push_back(column);
    counts[column] += weight == TermWeight::kEarly ? early_mention(i) : 1;
  }
  std::ranges::sort(row.columns);
  row.weights.resize(std::ssize(row.columns));
  for (Index i = 0; i < row.weights.size(); ++i) {
    const std::int32_t column = row.columns[i];
    row.weights[i] = weight_of_term(weight, std::exchange(counts[column], 0), idf[column]);
  }
  row.weights.normalize();
  return row;
}

SparseRows stack_weighted_rows(const std::vector<WeightedRow>& rows, Index columns) {
  SparseRows matrix(std::ssize(rows), columns);
  Index entries = 0;
  for (Index r = 0; r < matrix.rows(); ++r) {
    entries += rows[r].weights.size();
    matrix.outerIndexPtr()[r + 1] = entries;
  }
  constexpr Index kMostEntries = std::numeric_limits<SparseRows::StorageIndex>::max();
  if (entries > kMostEntries) {
    throw InputError("the texts have {} term weights; the limit is {}", entries, kMostEntries);
  }
  matrix.resizeNonZeros(entries);
  parallel_for(matrix.rows(), [&](Index r) {
    const Index start = matrix.outerIndexPtr()[r];
    std::ranges::copy(rows[r].columns, matrix.innerIndexPtr() + start);
    std::copy_n(rows[r].weights.data(), rows[r].weights.size(), matrix.valuePtr() + start);
  });
  return matrix;
}

}  // namespace

Vocabulary fit_vocabulary(const Corpus& corpus) {
  const auto& documents = corpus.documents;
  std::vector<std::int32_t> frequency(corpus.terms.size(), 0);
  std::vector<std::int32_t> last_seen_in(corpus.terms.size(), -1);
  for (std::int32_t i = 0; i < std::ssize(documents); ++i) {
    for (const std::int32_t term : documents[i]) {
      frequency[term] += std::exchange(last_seen_in[term], i) != i;
    }
  }
  Vocabulary vocabulary{.idf = Vector(std::ssize(frequency) - std::ranges::count(frequency, 0))};
  for (std::size_t term = 0; term < frequency.size(); ++term) {
    if (frequency[term] == 0) continue;
    vocabulary.idf[std::ssize(vocabulary.terms)] =
        1 + std::log((1.0 + documents.size()) / (1.0 + frequency[term]));
    vocabulary.terms.push_back(corpus.terms[term]);
  }
  return vocabulary;
}

SparseRows weigh_terms(const Corpus& corpus, const Vocabulary& vocabulary, TermWeight weight) {
  const std::vector<std::int32_t> column_of_term = columns_of_terms(corpus, vocabulary);
  std::vector<WeightedRow> rows(corpus.documents.size());
  parallel_ranges(std::ssize(rows), kDocumentsPerTask, [&](Index first, Index count) {
    std::vector<double> counts(vocabulary.terms.size());
    for (Index r = first; r < first + count; ++r) {
      rows[r] = weigh_document(corpus.documents[r], column_of_term, vocabulary.idf, weight, counts);
    }
  });
  return stack_weighted_rows(rows, std::ssize(vocabulary.terms));
}

SparseRows unit_rows(SparseRows rows) {
  for (Index r = 0; r < rows.rows(); ++r) {
    auto values = Vector::Map(rows.valuePtr() + rows.outerIndexPtr()[r], rows.row(r).nonZeros());
    values.normalize();
  }
  return rows;
}

}  // namespace wac
