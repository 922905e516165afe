// The one interface of all kinds of description.
#pragma once

#include <optional>

#include "host/core/keys.h"
#include "host/core/learnt.h"
#include "host/descriptions/class_texts.h"

namespace wac {

struct DescriptionOptions {
  TermWeight term_weight = TermWeight::kSublinear;
  Index clsi = 0;
  std::string word_vectors;
  bool standardize = false;
  bool matches = false;
  Index kept_sentences = 0;
  LanguageChoice language = LanguageChoice::kEnglish;
  // A saved model's own, in place of the language's. It is no setting.
  std::optional<std::vector<std::string>> recorded_stop_words;

  Language text_language() const {
    Language own(language);
    if (recorded_stop_words) own.stop_words = *recorded_stop_words;
    return own;
  }

  auto operator<=>(const DescriptionOptions&) const = default;
  void declare(Keys& keys) {
    keys.add("language", language, "of the texts, for their stems and stop words",
             one_of(language_choices()));
    keys.add("term_weight", term_weight, "how a word's count enters tf-idf",
             one_of("sublinear|count|binary|early"));
    keys.add("clsi", clsi, "dimensions that CLSI reduces texts to; 0 keeps the terms");
    keys.add("word_vectors", word_vectors,
             "a word2vec or GloVe file, for Eq. 16 in place of tf-idf");
    keys.add("standardize", standardize, "centre class features and even out their spreads");
    keys.add("kept_sentences", kept_sentences,
             "order-embedding: of each text, under a text encoder");
    keys.add("matching", matches,
             "auto: also compare images directly with the classes' embeddings");
  }
};

// Classes on their way to becoming vectors. The kinds share its work on the texts.
class DescriptionBatch {
 public:
  DescriptionBatch(const DescribedClasses& classes, const DescriptionOptions& options)
      : classes(classes), options(options) {}

  const ClassTexts& texts() {
    if (!texts_)
      texts_.emplace(classes, options.text_language(), Stemming::kSnowball,
                     options.term_weight == TermWeight::kEarly);
    return *texts_;
  }

  const DescribedClasses& classes;
  const DescriptionOptions& options;

 private:
  std::optional<ClassTexts> texts_;
};

enum class Own { kCounts, kLeftOut };  // a seen class's own share in what it is compared with

// A way to turn descriptions into vectors. What `fit` returns is saved and loaded with the model.
// To add one, define it in a file of its own and list it in kinds.cpp.
struct DescriptionKind {
  enum class Form {
    kSparse,       // far more dimensions than classes, so CLSI may reduce them
    kDense,        // each dimension is an attribute
    kAside,        // it adds a small linear kernel to another kind's
    kGramRow,      // it is the kernel to each seen class
    kAlignedOnly,  // it takes no part in the class kernel
  };

  // Of a kind whose vectors lie in the images' own space, so that they score images as they are.
  struct Alignment {
    std::string_view source;  // what `explain` calls it
    double usual_trust;       // the factor on a cosine, in logits
    double hubness;           // the handicap of a vector near many seen classes' photos
  };

  std::string_view name;
  Form form;
  std::string_view weight_key;  // for --set; empty if it always stands alone
  double usual_weight = 1;

  bool (*describes)(const Description& description, const DescriptionOptions& options) = nullptr;
  // Costly work that depends on one description alone, and whose result the description keeps.
  // `fitted` is null in training.
  void (*prepare)(DescribedClasses& classes, const DescriptionOptions& options,
                  const Learnt* fitted, Monitor& monitor) = nullptr;
  // Its words under kDimensionNames, if any, are what `explain` calls the dimensions.
  Learnt (*fit)(DescriptionBatch& seen) = nullptr;
  // A row per class, all zero for one that it does not describe.
  SparseRows (*encode)(const Learnt& fitted, DescriptionBatch& classes) = nullptr;
  // How much each class has in common with the seen ones. The default is the greatest cosine.
  Vector (*familiarity)(const Learnt& fitted, DescriptionBatch& classes, Own own) = nullptr;
  // A class is unfamiliar below this share of the seen classes' median.
  double familiar_share = 0.5;
  bool has_named_dimensions = true;  // worth showing in an explanation
  std::optional<Alignment> alignment;
};

// The kind whose vector is `kept_sentences` vectors side by side, with zeros for any that it lacks.
inline const std::string kEachSentence = "each_sentence";
inline const std::string kDimensionNames = "spellings";

const std::vector<DescriptionKind>& all_description_kinds();
// An InputError if there is none.
const DescriptionKind& description_kind_named(std::string_view name);

}  // namespace wac
