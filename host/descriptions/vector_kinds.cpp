// The kinds of description that are a row of numbers: attributes, summed word vectors, and rows of
// a Gram matrix.
#include "host/descriptions/vector_kinds.h"

#include <filesystem>

#include "host/core/indices.h"
#include "host/descriptions/word_vectors.h"

namespace wac {
namespace {

const std::string kWordVectors = "word_vectors";

std::vector<Index> classes_with(const std::string& kind, const DescribedClasses& classes) {
  return indices_where(classes.size(),
                       [&](Index c) { return classes.descriptions[c].vectors.contains(kind); });
}

// A row of means, then one of factors. Dividing by the spread's root, not the spread, keeps rare
// attributes from dominating.
Matrix fit_standardizer(const Matrix& values) {
  Matrix standardizer(2, values.cols());
  standardizer.row(0) = values.colwise().mean();
  const Eigen::ArrayXd spread = (values.rowwise() - standardizer.row(0)).colwise().norm();
  const Eigen::ArrayXd size = values.colwise().norm();
  standardizer.row(1) = (spread > 1e-12 * size).select(spread.rsqrt(), 0);
  return standardizer;
}

template <const std::string& kName>
Learnt fit_vectors(DescriptionBatch& seen) {
  Learnt fitted = fit_width(kName, seen.classes);
  if (seen.options.standardize) {
    const Matrix values = stack_vectors(kName, seen.classes, fitted.number("width"));
    fitted["standardizer"] =
        fit_standardizer(values(classes_with(kName, seen.classes), Eigen::all));
  }
  if (kName == kAttributes) fitted.words[kDimensionNames] = seen.classes.columns;
  return fitted;
}

template <const std::string& kName>
SparseRows encode_vectors(const Learnt& fitted, DescriptionBatch& classes) {
  Matrix values = stack_vectors(kName, classes.classes, fitted.number("width"));
  if (!fitted.contains("standardizer")) return values.sparseView();
  const Matrix& standardizer = fitted.get("standardizer", 2, values.cols());
  for (const Index c : classes_with(kName, classes.classes)) {
    values.row(c) =
        (values.row(c) - standardizer.row(0)).cwiseProduct(standardizer.row(1)).normalized();
  }
  return values.sparseView();
}

// The file's size stands for its identity. It is -1 if the file is missing.
double word_vector_bytes(const DescriptionOptions& options) {
  std::error_code missing;
  return static_cast<Index>(std::filesystem::file_size(options.word_vectors, missing));
}

// Eq. 16: each text as the sum of its words' vectors, so that the kernel is their inner product.
void add_word_vectors(DescribedClasses& classes, const DescriptionOptions& options,
                      const Learnt* fitted, Monitor& monitor) {
  const std::vector<Index> lacking = indices_where(classes.size(), [&](Index c) {
    const Description& own = classes.descriptions[c];
    return !own.texts.empty() && !own.vectors.contains(kWordVectors);
  });
  if (options.word_vectors.empty() || lacking.empty()) return;
  if (const double bytes = word_vector_bytes(options);
      fitted != nullptr && bytes != fitted->number("file_bytes")) {
    throw InputError(
        "{} is {} the word vector file that the model was trained with; give that with "
        "--word-vectors",
        options.word_vectors, bytes < 0 ? "missing, and was" : "not");
  }
  const ClassTexts words(classes.select(lacking), options.text_language(), Stemming::kNone, false);
  const Matrix sums =
      words.mean_by_class * sum_word_vectors(words.corpus, options.word_vectors, monitor);
  for (Index i = 0; i < sums.rows(); ++i) {
    if (sums.row(i).isZero(0)) {
      throw InputError("{} has none of the words in the text of '{}'", options.word_vectors,
                       classes.names[lacking[i]]);
    }
    classes.descriptions[lacking[i]].vectors[kWordVectors].assign(sums.row(i).begin(),
                                                                  sums.row(i).end());
  }
}

Learnt fit_word_vectors(DescriptionBatch& seen) {
  Learnt fitted = fit_vectors<kWordVectors>(seen);
  fitted.set("file_bytes", word_vector_bytes(seen.options));
  return fitted;
}

Learnt fit_gram(DescriptionBatch& seen) {
  for (const Description& description : seen.classes.descriptions) {
    const auto row = description.vectors.find(kGramRow);
    if (row == description.vectors.end() || std::ssize(row->second) != seen.classes.size()) {
      throw InputError(
          "a class Gram matrix needs a row and a column for each photographed class, so those "
          "cannot change; train again");
    }
  }
  Learnt fitted;
  fitted.set("width", seen.classes.size());
  return fitted;
}

}  // namespace

Learnt fit_width(const std::string& kind, const DescribedClasses& classes) {
  Learnt fitted;
  fitted.set("width",
             classes.descriptions[classes_with(kind, classes).front()].vectors.at(kind).size());
  return fitted;
}

Matrix stack_vectors(const std::string& kind, const DescribedClasses& classes, Index width) {
  Matrix values = Matrix::Zero(classes.size(), width);
  for (const Index c : classes_with(kind, classes)) {
    const std::vector<double>& own = classes.descriptions[c].vectors.at(kind);
    if (std::ssize(own) != width) {
      throw InputError("{} has {} numbers for '{}', but the model needs {}", classes.source,
                       own.size(), classes.names[c], width);
    }
    std::ranges::copy(own, values.row(c).begin());
  }
  return values;
}

DescriptionKind attributes_kind() {
  return {.name = kAttributes,
          .form = DescriptionKind::Form::kDense,
          .weight_key = "attribute_weight",
          .describes = has_vector<kAttributes>,
          .fit = fit_vectors<kAttributes>,
          .encode = encode_vectors<kAttributes>};
}

DescriptionKind word_vectors_kind() {
  return {.name = kWordVectors,
          .form = DescriptionKind::Form::kDense,
          .weight_key = "word_vector_weight",
          .describes = has_vector<kWordVectors>,
          .prepare = add_word_vectors,
          .fit = fit_word_vectors,
          .encode = encode_vectors<kWordVectors>};
}

DescriptionKind gram_kind() {
  return {.name = kGramRow,
          .form = DescriptionKind::Form::kGramRow,
          .describes = has_vector<kGramRow>,
          .fit = fit_gram,
          .encode = encode_vectors<kGramRow>};
}

}  // namespace wac
