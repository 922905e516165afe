// A text's sentences, passages and terms. Its length chooses the language.
#include <algorithm>

#include "host/descriptions/corpus.h"
#include "host/descriptions/passages.h"
#include "host/photos/sentences.h"
#include "host/photos/unicode.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  const auto count = std::ranges::count(language_choices(), '|') + 1;
  const Language language(
      static_cast<LanguageChoice>(bytes.size() % 2 * (bytes.size() / 2 % count)));
  std::vector<std::string> sentences;
  for (const std::u32string& sentence : sentences_of(unicode::decode(bytes))) {
    pieces_that_fit(sentence, [](std::u32string_view piece) { return piece.size() < 9; });
    sentences.push_back(unicode::encode(sentence));
  }
  passages_of("red tit", sentences, language);
  const std::string_view texts[] = {bytes};
  language.better_for(texts);
  tokenize(texts, Stemming::kSnowball, language);
}
