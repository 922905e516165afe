#include "host/descriptions/corpus.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <numeric>

#include "host/core/error.h"
#include "host/core/parallel.h"
#include "host/descriptions/words.h"

namespace wac {
namespace {

using testing::ElementsAre;

std::vector<std::string> terms_of_document(const Corpus& corpus, Index document) {
  std::vector<std::string> terms;
  for (const std::int32_t term : corpus.documents[document]) terms.push_back(corpus.terms[term]);
  return terms;
}

std::vector<std::string> terms_in(std::string_view text, Stemming stemming = Stemming::kSnowball) {
  return terms_of_document(tokenize({&text, 1}, stemming), 0);
}

TEST(Tokenize, StemsWhatIsLeftAfterStopWordsNumbersAndSingleLetters) {
  const auto* text = "The males' wings aren't 25 cm: a B52-like, red-tipped bird's x.";
  EXPECT_THAT(terms_in(text),
              ElementsAre("male", "wing", "cm", "b52", "like", "red", "tip", "bird"));
  EXPECT_THAT(terms_in(text, Stemming::kNone),
              ElementsAre("males", "wings", "cm", "b52", "like", "red", "tipped", "bird"));
}

TEST(Tokenize, IgnoresHowATextIsTypeset) {
  const auto clean = terms_in("r\u00fcppell's vulture doesn't flap over a strasse");
  EXPECT_THAT(clean, ElementsAre("r\u00fcppell", "vultur", "flap", "strass"));
  for (const auto* text :
       {"Ru\u0308ppell\u2019s vul\u00adture doesn\u2019t \ufb02ap over a Stra\u00dfe",
        "\ufeffR\u00dcPPELL'S\u00a0VULTURE\u2014DOESN'T \u2018FLAP\u2019 STRASSE"}) {
    EXPECT_EQ(terms_in(text), clean) << text;
  }
}

TEST(Tokenize, KeepsOtherScripts) {
  EXPECT_THAT(terms_in("丹顶鹤。鸟 and Журавль, पक्षी"),
              ElementsAre("丹顶", "顶鹤", "鸟", "журавль", "पक्षी"));
}

TEST(Tokenize, SpellsATermAsItsCommonestWord) {
  const std::string_view texts[] = {"Striped stripe", "", "STRIPES wing stripes"};
  const Corpus corpus = tokenize(texts, Stemming::kSnowball);
  EXPECT_THAT(corpus.terms, ElementsAre("stripe", "wing"));
  EXPECT_THAT(corpus.spellings, ElementsAre("stripes", "wing"));
  EXPECT_THAT(corpus.documents,
              ElementsAre(ElementsAre(0, 0), ElementsAre(), ElementsAre(0, 1, 0)));
}

TEST(Tokenize, TakesNoTexts) { EXPECT_TRUE(tokenize({}, Stemming::kSnowball).terms.empty()); }

TEST(Tokenize, NamesATextThatIsNotUtf8) {
  const std::string_view texts[] = {"fine", "caf\xe9"};
  EXPECT_THAT([&] { tokenize(texts, Stemming::kNone); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("text 2 of 2")));
}

TEST(Tokenize, EqualsFoldingAndSplittingWholeTextsOnAnyNumberOfThreads) {
  const auto piece =
      rc::gen::element<std::string>("a", "B", "s", "the", "7", " ", "-", "'", "=", "\u2019",
                                    "\u0301", "\u00ad", "\u00a0", "鸟", "ß");
  const auto text = rc::gen::map(rc::gen::container<std::vector<std::string>>(piece), [](auto all) {
    return std::accumulate(all.begin(), all.end(), std::string());
  });
  EXPECT_TRUE(rc::check([&] {
    const auto texts = *rc::gen::container<std::vector<std::string>>(7, text);
    const ThreadLimit limit(*rc::gen::inRange(1, 4));
    const Corpus corpus =
        tokenize(std::vector<std::string_view>(texts.begin(), texts.end()), Stemming::kNone);
    RC_ASSERT(std::ranges::is_sorted(corpus.terms));
    for (Index i = 0; i < std::ssize(texts); ++i) {
      auto words = split_words(fold_text(texts[i]).value_or("invalid"));
      Language().keep_content(words);
      RC_ASSERT(terms_of_document(corpus, i) == words);
    }
  }));
}

}  // namespace
}  // namespace wac
