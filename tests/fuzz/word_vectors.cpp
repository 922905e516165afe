#include "host/descriptions/word_vectors.h"

#include <sys/mman.h>

#include <fstream>

#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  static const std::string kPath = fmt::format("/proc/self/fd/{}", memfd_create("vectors", 0));
  std::ofstream(kPath, std::ios::binary) << bytes;
  // The input is the text too, so that the tokenizer is fuzzed and most entries are needed.
  const std::string_view texts[] = {"red wings", bytes};
  Corpus corpus = tokenize({texts, 1}, Stemming::kNone);
  allowing_refusal([&] { tokenize(texts, Stemming::kEnglish); });
  allowing_refusal([&] { corpus = tokenize(texts, Stemming::kNone); });
  Monitor silent;
  sum_word_vectors(corpus, kPath, silent);
}
