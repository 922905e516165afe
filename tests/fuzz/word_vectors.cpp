#include "host/descriptions/word_vectors.h"

#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  // The input is the text too, so that most entries are needed.
  const std::string_view texts[] = {"red wings", bytes};
  Corpus corpus = tokenize({texts, 1}, Stemming::kNone);
  allowing_refusal([&] { corpus = tokenize(texts, Stemming::kNone); });
  Monitor silent;
  sum_word_vectors(corpus, as_file("vectors", bytes), silent);
}
