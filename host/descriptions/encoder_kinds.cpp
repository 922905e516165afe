// The kinds of description that an encoder makes: of the name and of passages by the text side of
// the photos' encoder, of sentences by any text encoder, and embeddings that the user brings.
#include "host/core/indices.h"
#include "host/descriptions/passages.h"
#include "host/descriptions/vector_kinds.h"
#include "host/io/names.h"

namespace wac {
namespace {

using Form = DescriptionKind::Form;
using Texts = std::vector<std::string>;

const std::string kFirstPrompt = kPromptKinds[0];
const std::string kSecondPrompt = kPromptKinds[1];
const std::string kThirdPrompt = kPromptKinds[2];
const std::string kPassages = "passages";
const std::string kSentences = "sentences";

// Gives each class that lacks this kind what `combine` makes of its texts' vectors, if it has
// texts.
template <class TextsOf, class Combine>
void add_vectors(DescribedClasses& classes, const std::string& kind, const TextEncoder& encoder,
                 Monitor& monitor, TextsOf texts_of, Combine combine) {
  Texts texts;
  std::vector<Index> starts{0};
  for (Index c = 0; c < classes.size(); ++c) {
    if (!classes.descriptions[c].vectors.contains(kind))
      std::ranges::move(texts_of(c), std::back_inserter(texts));
    starts.push_back(std::ssize(texts));
  }
  if (texts.empty()) return;
  const MatrixOf<float> vectors = encode_texts(encoder, texts, monitor);
  for (Index c = 0; c < classes.size(); ++c) {
    if (starts[c + 1] == starts[c]) continue;
    const Eigen::VectorXf own = combine(vectors.middleRows(starts[c], starts[c + 1] - starts[c]));
    classes.descriptions[c].vectors[kind].assign(own.begin(), own.end());
  }
}

// In which row i counts 1 / (1 + i * fading).
auto mean_direction(double fading = 0) {
  return [fading](const MatrixOf<float>& vectors) -> Eigen::VectorXf {
    Vector sum = Vector::Zero(vectors.cols());
    for (Index i = 0; i < vectors.rows(); ++i)
      sum += vectors.row(i).cast<double>() / (1 + i * fading);
    return sum.normalized().cast<float>();
  };
}

Texts sentences_in(const TextEncoder& encoder, const Description& description) {
  Texts sentences;
  for (const std::string& text : description.texts)
    std::ranges::move(split_sentences(encoder, text), std::back_inserter(sentences));
  return sentences;
}

std::string filled(std::string prompt, const std::string& name) {
  return prompt.replace(prompt.find("{}"), 2, name);
}

// What sort of thing the classes are, by their names and first sentences.
std::string subject_of(const DescribedClasses& classes, const TextEncoder& encoder,
                       Monitor& monitor) {
  Texts texts{"bird",   "flower",  "plant",    "tree",     "fungus", "insect", "moth",
              "spider", "fish",    "reptile",  "frog",     "shell",  "animal", "pet",
              "food",   "vehicle", "aircraft", "clothing", "object", "place",  "texture"};
  const Index subjects = std::ssize(texts);
  constexpr Index kSampled = 12;
  for (Index c = 0; c < classes.size(); c += divide_up(classes.size(), kSampled)) {
    texts.push_back(spoken_name(classes.names[c]));
    const Texts sentences = sentences_in(encoder, classes.descriptions[c]);
    if (!sentences.empty()) texts.push_back(sentences.front());
  }
  // Centred, since a vague word is near every text.
  MatrixOf<float> vectors = encode_texts(encoder, texts, monitor);
  vectors.rowwise() -= vectors.topRows(subjects).colwise().mean().eval();
  Index best = 0;
  (vectors.topRows(subjects).rowwise().normalized() *
   vectors.bottomRows(vectors.rows() - subjects).colwise().sum().transpose())
      .maxCoeff(&best);
  return texts[best];
}

template <const std::string& kName, std::size_t kNumber>
void add_prompted_names(DescribedClasses& classes, const DescriptionOptions& options,
                        const Learnt* /*fitted*/, Monitor& monitor) {
  auto& [paired, sentences, prompts] = classes.encoders;
  if (!paired) return;
  if (prompts.empty()) {
    if (options.language != LanguageChoice::kEnglish) {
      monitor.warn(fmt::format(
          "the usual prompts are English, and so is nearly all that most encoders know; give "
          "--prompt if this one knows {}, and otherwise English names or --no-text-side",
          options.text_language().name));
    }
    prompts = {"{}", "a photo of a {}.",
               "a photo of a {}, a type of " + subject_of(classes, *paired, monitor) + "."};
  }
  if (kNumber >= prompts.size()) return;
  const std::string& prompt = prompts[kNumber];
  add_vectors(
      classes, kName, *paired, monitor,
      [&](Index c) { return Texts{filled(prompt, spoken_name(classes.names[c]))}; },
      mean_direction());
}

void add_passages(DescribedClasses& classes, const DescriptionOptions& options,
                  const Learnt* /*fitted*/, Monitor& monitor) {
  const std::optional<TextEncoder>& encoder = classes.encoders.paired;
  if (!encoder) return;
  const Language language = options.text_language();
  add_vectors(
      classes, kPassages, *encoder, monitor,
      [&](Index c) {
        const Texts sentences = sentences_in(*encoder, classes.descriptions[c]);
        return sentences.empty() ? Texts()
                                 : passages_of(spoken_name(classes.names[c]), sentences, language);
      },
      mean_direction());
}

void add_sentences(DescribedClasses& classes, const DescriptionOptions& /*options*/,
                   const Learnt* /*fitted*/, Monitor& monitor) {
  constexpr double kFading = 0.5;  // descriptions put what matters most first
  const std::optional<TextEncoder>& encoder = classes.encoders.sentences;
  if (!encoder) return;
  add_vectors(
      classes, kSentences, *encoder, monitor,
      [&](Index c) { return sentences_in(*encoder, classes.descriptions[c]); },
      mean_direction(kFading));
}

void add_each_sentence(DescribedClasses& classes, const DescriptionOptions& options,
                       const Learnt* /*fitted*/, Monitor& monitor) {
  const std::optional<TextEncoder>& encoder = classes.encoders.sentences;
  const Index kept = options.kept_sentences;
  if (!encoder || kept == 0) return;
  if (kept > 1024) throw InputError("kept_sentences is {}, but must be 1024 at most", kept);
  const auto first_sentences = [&](Index c) {
    Texts sentences = sentences_in(*encoder, classes.descriptions[c]);
    sentences.resize(std::min(kept, std::ssize(sentences)));
    return sentences;
  };
  add_vectors(classes, kEachSentence, *encoder, monitor, first_sentences,
              [&](const MatrixOf<float>& vectors) {
                Eigen::VectorXf all = Eigen::VectorXf::Zero(kept * vectors.cols());
                std::copy_n(vectors.data(), vectors.size(), all.data());
                return all;
              });
}

// Their cosines mean something as they are, so they are not standardized.
template <const std::string& kName>
DescriptionKind unit_kind(DescriptionKind kind) {
  kind.name = kName;
  kind.describes = has_vector<kName>;
  kind.fit = [](DescriptionBatch& seen) { return fit_width(kName, seen.classes); };
  kind.encode = [](const Learnt& fitted, DescriptionBatch& classes) -> SparseRows {
    Matrix values = stack_vectors(kName, classes.classes, fitted.number("width"));
    for (auto row : values.rowwise()) row.stableNormalize();
    return values.sparseView();
  };
  kind.has_named_dimensions = false;
  return kind;
}

}  // namespace

// The trusts suit a model that knows the names, and add up to about its own temperature.
DescriptionKind first_prompt_kind() {
  return unit_kind<kFirstPrompt>({.form = Form::kDense,
                                  .weight_key = "name_weight",
                                  .prepare = add_prompted_names<kFirstPrompt, 0>,
                                  .alignment = {{"name", 40, 0.1}}});
}

DescriptionKind second_prompt_kind() {
  return unit_kind<kSecondPrompt>({.form = Form::kAlignedOnly,
                                   .prepare = add_prompted_names<kSecondPrompt, 1>,
                                   .alignment = {{"name", 12, 0.1}}});
}

DescriptionKind third_prompt_kind() {
  return unit_kind<kThirdPrompt>({.form = Form::kAlignedOnly,
                                  .prepare = add_prompted_names<kThirdPrompt, 2>,
                                  .alignment = {{"name", 12, 0.1}}});
}

DescriptionKind passages_kind() {
  return unit_kind<kPassages>({.form = Form::kDense,
                               .weight_key = "passage_weight",
                               .prepare = add_passages,
                               .alignment = {{"text", 22, 0.5}}});
}

DescriptionKind embeddings_kind() {
  return unit_kind<kEmbeddings>({.form = Form::kDense,
                                 .weight_key = "embedding_weight",
                                 .alignment = {{"embedding", 20, 0.1}}});
}

DescriptionKind sentences_kind() {
  return unit_kind<kSentences>(
      {.form = Form::kDense, .weight_key = "sentence_weight", .prepare = add_sentences});
}

DescriptionKind each_sentence_kind() {
  DescriptionKind kind = unit_kind<kEachSentence>(
      {.form = Form::kAside, .usual_weight = 0, .prepare = add_each_sentence});
  kind.describes = [](const Description& description, const DescriptionOptions& options) {
    return options.kept_sentences > 0 && description.vectors.contains(kEachSentence);
  };
  return kind;
}

}  // namespace wac
