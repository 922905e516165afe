// The kinds of description that count a text's words: tf-idf, and the colours that it names.
#include "host/descriptions/kind.h"

namespace wac {
namespace {

bool has_counted_words(const Description& description, const DescriptionOptions& options) {
  return !description.texts.empty() && options.word_vectors.empty();
}

bool has_known_colour_words(const Description& description, const DescriptionOptions& options) {
  return has_counted_words(description, options) && options.language == LanguageChoice::kEnglish;
}

Learnt fit_terms(DescriptionBatch& seen) {
  const ClassTexts& texts = seen.texts();
  Vocabulary vocabulary = fit_vocabulary(texts.corpus);
  Learnt fitted{{"idf", vocabulary.idf}};
  fitted.set("documents", std::ssize(texts.corpus.documents));
  for (const std::string& term : vocabulary.terms) {
    const auto& terms = texts.corpus.terms;
    fitted.words[kDimensionNames].push_back(
        texts.corpus.spellings[std::ranges::lower_bound(terms, term) - terms.begin()]);
  }
  fitted.words["terms"] = std::move(vocabulary.terms);
  return fitted;
}

Vocabulary vocabulary_of(const Learnt& fitted) {
  const auto terms = fitted.words.find("terms");
  if (terms == fitted.words.end()) throw InputError("the model is damaged: it has no terms");
  return {terms->second, fitted.get("idf", std::ssize(terms->second), 1)};
}

// The mean of several texts is shorter than one text.
SparseRows encode_terms(const Learnt& fitted, DescriptionBatch& classes) {
  const ClassTexts& texts = classes.texts();
  return unit_rows(texts.mean_by_class *
                   weigh_terms(texts.corpus, vocabulary_of(fitted), classes.options.term_weight));
}

// The mean over a text's words of ln(1 + the number of seen texts that have the word).
Vector term_familiarity(const Learnt& fitted, DescriptionBatch& classes, Own own) {
  const ClassTexts& texts = classes.texts();
  const auto [known, idf] = vocabulary_of(fitted);
  const double documents = fitted.number("documents");
  std::vector<double> commonness;
  for (const std::string& term : texts.corpus.terms) {
    const auto found = std::ranges::lower_bound(known, term);
    const bool is_known = found != known.end() && *found == term;
    // idf = 1 + ln((1 + documents) / (1 + count))
    const double count =
        is_known ? (1 + documents) * std::exp(1 - idf(found - known.begin())) - 1 : 0;
    commonness.push_back(std::log1p(std::max(0.0, count - (own == Own::kLeftOut ? 1 : 0))));
  }
  Vector familiarity(std::ssize(texts.corpus.documents));
  for (Index d = 0; d < familiarity.size(); ++d) {
    double total = 0;
    double weight = 0;
    Index position = 0;
    for (const std::int32_t term : texts.corpus.documents[d]) {
      total += early_mention(position) * commonness[term];
      weight += early_mention(position++);
    }
    familiarity(d) = total / weight;
  }
  return texts.mean_by_class * familiarity;
}

SparseRows encode_colours(const Learnt& /*fitted*/, DescriptionBatch& classes) {
  return unit_rows(Matrix(classes.texts().mean_by_class * classes.texts().colours).sparseView());
}

}  // namespace

DescriptionKind terms_kind() {
  return {.name = "texts",
          .form = DescriptionKind::Form::kSparse,
          .weight_key = "text_weight",
          .describes = has_counted_words,
          .fit = fit_terms,
          .encode = encode_terms,
          .familiarity = term_familiarity,
          .familiar_share = 0.78};
}

DescriptionKind colours_kind() {
  return {.name = "colours",
          .form = DescriptionKind::Form::kAside,
          .weight_key = "colour_weight",
          .usual_weight = 0,
          .describes = has_known_colour_words,
          .encode = encode_colours};
}

}  // namespace wac
