#include "host/descriptions/passages.h"

#include <fmt/ranges.h>

#include "host/core/indices.h"
#include "host/descriptions/class_texts.h"
#include "host/descriptions/words.h"

namespace wac {
namespace {

using Words = std::vector<std::string>;

// Chosen on class folds of seen birds.
constexpr Index kKeywords = 2;
constexpr Index kPhrases = 6;
constexpr Index kWordsBack = 3;
constexpr double kSentencesToHalve = 20;  // the worth of a colour
constexpr std::size_t kLeadBytes = 200;   // about what an encoder's window holds
// Field guides open with these whatever the species.
constexpr const char* kBoilerplate =
    "species family genus north south america american large small medium sized known "
    "new old world also found far member native";

std::string joined(const Words& words, const char* between = " ") {
  return fmt::format("{}", fmt::join(words, between));
}

// Without the name, whose colours would else be counted at every mention.
std::vector<Words> clauses_of(const std::string& sentence, const Words& name) {
  const std::string text = fold_text(sentence).value_or("");
  std::vector<Words> clauses;
  for (std::size_t from = 0, to = 0; from < text.size(); from = to + 1) {
    to = std::min(text.find_first_of(",;.", from), text.size());
    Words& words = clauses.emplace_back(split_words(text.substr(from, to - from)));
    const auto mention = std::search(words.begin(), words.end(), name.begin(), name.end());
    if (mention != words.end()) words.erase(mention, mention + std::ssize(name));
  }
  return clauses;
}

// Each run of colours with the word after it, as in "white belly", or else with one before it, as
// in "the eyes are red".
void add_colour_phrases(const Words& clause, const Language& language, Words& phrases) {
  const auto is_noun = [&](const std::string& w) {
    return !language.is_stop_word(w) && !is_colour_word(w);
  };
  for (auto end = clause.begin(); std::ssize(phrases) < kPhrases;) {
    const auto first = std::find_if(end, clause.end(), is_colour_word);
    if (first == clause.end()) return;
    end = std::find_if_not(first, clause.end(), is_colour_word);
    Words phrase(first, end);
    const auto before = std::make_reverse_iterator(first);
    const auto reach = before + std::min(kWordsBack, first - clause.begin());
    if (end != clause.end() && is_noun(*end)) {
      phrase.push_back(*end);
    } else if (const auto noun = std::find_if(before, reach, is_noun); noun != reach) {
      phrase.push_back(*noun);
    }
    if (std::ranges::count(phrases, joined(phrase)) == 0) phrases.push_back(joined(phrase));
  }
}

// The words of the first sentence that recur most. They tend to say what sort of thing it is.
std::string keywords_of(const std::string& name, const Words& sentences, const Language& language) {
  const std::string whole = joined(sentences);
  const std::string unwanted = name + " " + kBoilerplate;
  const Corpus corpus =
      tokenize(std::array<std::string_view, 3>{whole, sentences.front(), unwanted},
               Stemming::kSnowball, language);
  Vector counts = Vector::Zero(std::ssize(corpus.terms));
  for (const std::int32_t term : corpus.documents[0]) ++counts(term);
  counts(corpus.documents[2]).setZero();
  Words keywords;
  for (const std::vector<std::int32_t>& opening = corpus.documents[1];
       !opening.empty() && std::ssize(keywords) < kKeywords;) {
    const std::int32_t best = std::ranges::max(opening, {}, [&](auto t) { return counts(t); });
    if (std::exchange(counts(best), 0) == 0) break;
    keywords.push_back(corpus.spellings[best]);
  }
  return joined(keywords);
}

}  // namespace

std::vector<std::string> passages_of(const std::string& name, const Words& sentences,
                                     const Language& language) {
  if (sentences.empty()) return {name};
  const Words name_words = split_words(name);
  Words phrases;
  std::string lead;
  std::string most_colourful;
  double most = -1;
  for (Index s = 0; s < std::ssize(sentences); ++s) {
    Words clauses;
    double colours = 0;
    for (const Words& clause : clauses_of(sentences[s], name_words)) {
      if (!clause.empty()) clauses.push_back(joined(clause));
      if (!language.is_english()) continue;  // only its words for colours are known
      add_colour_phrases(clause, language, phrases);
      colours += std::ranges::count_if(clause, is_colour_word) / (1 + s / kSentencesToHalve);
    }
    if (colours > most) std::tie(most, most_colourful) = std::pair(colours, joined(clauses, ", "));
    if (s == 0 || (lead.size() + sentences[s].size() < kLeadBytes && s < 4))
      lead += sentences[s] + " ";
  }
  const std::string keywords = keywords_of(name, sentences, language);
  // A text with no colours has more to say than its keywords.
  const std::string looks =
      phrases.empty() ? sentences[sentences.size() / 2] : joined(phrases, ", ");
  return {keywords + " " + looks, name + " " + looks, keywords + " " + most_colourful, lead};
}

}  // namespace wac
