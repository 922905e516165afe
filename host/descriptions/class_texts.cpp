#include "host/descriptions/class_texts.h"

#include <fmt/ranges.h>

#include "host/core/error.h"
#include "host/descriptions/words.h"

namespace wac {
namespace {

// Each colour, then its other forms. Saved models depend on the order.
// clang-format off
constexpr std::string_view kColours[] = {
    "black blackish", "white whitish whiter", "gray grey greyish grayish greyer grayer",
    "brown brownish browner", "red reddish", "orange", "yellow yellowish yellower",
    "green greenish greener", "blue bluish", "purple purplish", "violet", "pink pinkish", "olive",
    "buff buffy buffish", "rufous", "chestnut", "cream creamy", "tan", "gold golden",
    "silver silvery", "crimson", "scarlet", "maroon", "lavender", "lilac", "magenta", "beige",
    "rust rusty", "cinnamon", "slate", "turquoise"};
// clang-format on

}  // namespace

bool is_colour_word(const std::string& word) {
  static const std::vector<std::string> kWords =
      split_words(fmt::format("{}", fmt::join(kColours, " ")));
  return std::ranges::find(kWords, word) != kWords.end();
}

ClassTexts::ClassTexts(const DescribedClasses& classes, const Language& language, Stemming stemming,
                       bool merge_colours) {
  std::vector<std::string_view> texts;
  std::vector<Eigen::Triplet<double>> shares;
  for (int c = 0; c < classes.size(); ++c) {
    const std::vector<std::string>& own = classes.descriptions[c].texts;
    for (const std::string& text : own) {
      shares.emplace_back(c, texts.size(), 1.0 / own.size());
      texts.push_back(text);
    }
  }
  const Index documents = std::ssize(texts);
  mean_by_class.resize(classes.size(), documents);
  mean_by_class.setFromTriplets(shares.begin(), shares.end());

  // The colour words go through the tokenizer as texts of their own, to learn their terms.
  if (language.is_english()) texts.insert(texts.end(), std::begin(kColours), std::end(kColours));
  corpus = tokenize(texts, stemming, language);
  const std::vector lexicon(corpus.documents.begin() + documents, corpus.documents.end());
  corpus.documents.resize(documents);
  std::vector<int> colour_of(corpus.terms.size(), -1);
  for (int colour = 0; colour < std::ssize(lexicon); ++colour) {
    for (const std::int32_t term : lexicon[colour]) colour_of[term] = colour;
  }

  colours = Matrix::Zero(documents, std::size(kColours));
  for (Index d = 0; d < documents; ++d) {
    if (corpus.documents[d].empty()) {
      throw InputError("{}: the text of '{}' has no words other than stop words", classes.source,
                       classes.names[shares[d].row()]);
    }
    int mentions = 0;
    for (std::int32_t& term : corpus.documents[d]) {
      const int colour = colour_of[term];
      if (colour < 0) continue;
      colours(d, colour) += 1 / (1 + mentions++ / 3.0);
      if (merge_colours) term = lexicon[colour].front();
    }
    colours.row(d) = colours.row(d).cwiseSqrt().normalized();
  }
}

}  // namespace wac
