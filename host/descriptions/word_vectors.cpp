#include "host/descriptions/word_vectors.h"

#include <algorithm>
#include <filesystem>

#include "host/core/error.h"
#include "host/core/host_memory.h"
#include "host/core/parallel.h"
#include "host/descriptions/numbering.h"
#include "host/descriptions/word_vector_reader.h"
#include "host/descriptions/words.h"

namespace wac {
namespace {

constexpr Index kEntriesPerProgressReport = 16384;

enum class EntryMatch { kNone, kFolded, kExact };

void require_room_for_vectors(const Corpus& corpus, Index dimensions, const std::string& path) {
  const Index vectors = std::ssize(corpus.terms) + std::ssize(corpus.documents);
  const Index bytes = vectors * dimensions * Index{sizeof(double)};
  if (bytes > free_host_bytes()) {
    throw InputError("{}: {} vectors of {} numbers need {} MiB, more than is free", path, vectors,
                     dimensions, bytes >> 20);
  }
}

// A row per term, of unit length or else zero.
Matrix read_unit_vectors(const Corpus& corpus, const std::string& path, Monitor& monitor) {
  WordVectorReader reader(path);
  require_room_for_vectors(corpus, reader.dimensions(), path);
  const double file_bytes =
      std::filesystem::is_regular_file(path) ? std::filesystem::file_size(path) : 0;
  Numbering terms;
  for (const std::string& term : corpus.terms) terms.add(term);

  Matrix vectors = Matrix::Zero(terms.size(), reader.dimensions());
  std::vector<EntryMatch> matches(terms.size(), EntryMatch::kNone);
  while (reader.next()) {
    if (reader.entries_read() % kEntriesPerProgressReport == 0) {
      monitor.progress("reading word vectors", reader.stored_offset(), file_bytes);
    }
    // word2vec cuts long words in mid-character; those are no term.
    const std::string folded = fold_text(reader.word()).value_or("");
    const std::optional<std::int32_t> term = terms.find(folded);
    const EntryMatch match = folded == reader.word() ? EntryMatch::kExact : EntryMatch::kFolded;
    if (!term || match <= matches[*term]) continue;
    matches[*term] = match;
    vectors.row(*term) = reader.vector().cast<double>().normalized();
  }

  const Index found = terms.size() - std::ranges::count(matches, EntryMatch::kNone);
  if (found == 0) throw InputError("{} has a vector for none of the texts' words", path);
  monitor.note(fmt::format("{} has vectors of {} numbers for {} of the texts' {} words", path,
                           reader.dimensions(), found, terms.size()));
  return vectors;
}

}  // namespace

Matrix sum_word_vectors(const Corpus& unstemmed, const std::string& path, Monitor& monitor) {
  const Matrix vectors = read_unit_vectors(unstemmed, path, monitor);
  Matrix sums = Matrix::Zero(std::ssize(unstemmed.documents), vectors.cols());
  parallel_for(sums.rows(), [&](Index row) {
    for (const std::int32_t term : unstemmed.documents[row]) sums.row(row) += vectors.row(term);
  });
  return sums;
}

}  // namespace wac
