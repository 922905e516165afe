#include "host/descriptions/class_encoder.h"

#include <algorithm>

#include "host/core/error.h"
#include "host/core/parallel.h"
#include "host/descriptions/class_texts.h"
#include "host/descriptions/clsi.h"

namespace wac {
namespace {

using Kind = Descriptions::Kind;

enum class Own { kCounts, kLeftOut };  // a seen class's own share in what it is compared with

TermWeight term_weight(const Settings& settings) {
  const std::string_view name = settings.text("term_weight");
  if (name == "count") return TermWeight::kCount;
  if (name == "binary") return TermWeight::kBinary;
  return name == "early" ? TermWeight::kEarly : TermWeight::kSublinear;
}

ClassTexts read_class_texts(const Descriptions& classes, const Settings& settings) {
  return {classes, Stemming::kEnglish, term_weight(settings) == TermWeight::kEarly};
}

Vector squared_row_lengths(const SparseRows& rows) {
  return rows.cwiseAbs2() * Vector::Ones(rows.cols());
}

Matrix inner_products(const SparseRows& a, const SparseRows& b) {
  if (8 * b.nonZeros() > b.size()) return Matrix(a) * Matrix(b).transpose();
  const SparseRows by_column = b.transpose();
  Matrix products = Matrix::Zero(a.rows(), b.rows());
  parallel_for(a.rows(), [&](Index r) {
    for (SparseRows::InnerIterator term(a, r); term; ++term) {
      products.row(r) += term.value() * by_column.row(term.col());
    }
  });
  return products;
}

// The mean over a text's words of ln(1 + the number of seen texts that have the word).
Vector text_familiarity(const ClassEncoder& encoder, const ClassTexts& texts, Own own) {
  const std::vector<std::string>& known = encoder.vocabulary.terms;
  std::vector<double> commonness;
  for (const std::string& term : texts.corpus.terms) {
    const auto found = std::ranges::lower_bound(known, term);
    const bool is_known = found != known.end() && *found == term;
    // idf = 1 + ln((1 + documents) / (1 + count))
    const double count = is_known
                             ? (1 + encoder.documents) *
                                       std::exp(1 - encoder.vocabulary.idf(found - known.begin())) -
                                   1
                             : 0;
    commonness.push_back(std::log1p(std::max(0.0, count - (own == Own::kLeftOut ? 1 : 0))));
  }
  Vector familiarity(std::ssize(texts.documents));
  for (const Index d : texts.documents) {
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

EncodedClasses encode_texts(const ClassEncoder& encoder, const ClassTexts& texts,
                            const Settings& settings, Own own) {
  const SparseRows weights =
      weigh_terms(texts.corpus, texts.documents, encoder.vocabulary, term_weight(settings));
  EncodedClasses encoded{{texts.mean_by_class * weights, texts.mean_by_class * texts.colours},
                         text_familiarity(encoder, texts, own)};
  // The mean of several texts is shorter than one text.
  const Vector lengths = squared_row_lengths(encoded.vectors.values).cwiseSqrt();
  for (Index c = 0; c < lengths.size(); ++c) {
    if (lengths(c) > 0) encoded.vectors.values.row(c) /= lengths(c);
    encoded.vectors.colours.row(c).normalize();
  }
  return encoded;
}

ClassVectors encode_numbers(const ClassEncoder& encoder, Matrix values) {
  if (encoder.standardizer.size() > 0) {
    for (auto row : values.rowwise()) {
      row = (row - encoder.standardizer.row(0))
                .cwiseProduct(encoder.standardizer.row(1))
                .normalized();
    }
  }
  return {values.sparseView(), Matrix(values.rows(), 0)};
}

// The cosine to the nearest seen class, or the largest entry of a precomputed kernel.
Vector nearest_seen(const ClassEncoder& encoder, const ClassVectors& vectors, Own own) {
  ClassViews views = encoder.views(vectors);
  if (encoder.kind == Kind::kFeatures) {
    const auto inverse_lengths = [](const SparseRows& rows) -> Vector {
      return squared_row_lengths(rows).cwiseMax(1e-300).cwiseSqrt().cwiseInverse();
    };
    views.products = inverse_lengths(vectors.values).asDiagonal() * views.products *
                     inverse_lengths(encoder.seen.values).asDiagonal();
  }
  if (own == Own::kLeftOut) views.products.diagonal().setConstant(-HUGE_VAL);
  return views.products.rowwise().maxCoeff();
}

// Well below the median, and below nearly every seen class.
double threshold_below(Vector familiarity, double share_of_median) {
  std::ranges::sort(familiarity);
  const double median = familiarity(familiarity.size() / 2);
  return std::min(median - (1 - share_of_median) * std::abs(median),
                  familiarity(familiarity.size() / 50));
}

// Dividing by the spread's root, not the spread, keeps rare attributes from dominating.
Matrix fit_standardizer(const Matrix& values) {
  Matrix standardizer(2, values.cols());
  standardizer.row(0) = values.colwise().mean();
  const Eigen::ArrayXd spread = (values.rowwise() - standardizer.row(0)).colwise().norm();
  const Eigen::ArrayXd size = values.colwise().norm();
  standardizer.row(1) = (spread > 1e-12 * size).select(spread.rsqrt(), 0);
  return standardizer;
}

const char* describe_kind(Kind kind) {
  return kind == Kind::kTexts      ? "texts"
         : kind == Kind::kFeatures ? "class features"
                                   : "a class Gram matrix";
}

}  // namespace

ClassViews ClassViews::select(const std::vector<Index>& classes,
                              const std::vector<Index>& seen) const {
  return {products(classes, seen), squared_lengths(classes),
          colour_products.size() > 0 ? Matrix(colour_products(classes, seen)) : Matrix(),
          coordinates(classes, Eigen::all)};
}

ClassEncoder ClassEncoder::fit(const Descriptions& seen, const Settings& settings) {
  ClassEncoder encoder{seen.kind};
  if (seen.kind != Kind::kTexts) {
    if (seen.kind == Kind::kFeatures && settings.flag("standardize")) {
      encoder.standardizer = fit_standardizer(seen.values);
    }
    encoder.seen = encode_numbers(encoder, seen.values);
    encoder.least_familiarity =
        threshold_below(nearest_seen(encoder, encoder.seen, Own::kLeftOut), 0.5);
    return encoder;
  }
  const ClassTexts texts = read_class_texts(seen, settings);
  encoder.vocabulary = fit_vocabulary(texts.corpus, texts.documents);
  encoder.documents = std::ssize(texts.documents);
  for (const std::string& term : encoder.vocabulary.terms) {
    const auto& terms = texts.corpus.terms;
    encoder.spellings.push_back(
        texts.corpus.spellings[std::ranges::lower_bound(terms, term) - terms.begin()]);
  }
  EncodedClasses encoded = encode_texts(encoder, texts, settings, Own::kLeftOut);
  encoder.seen = std::move(encoded.vectors);
  encoder.least_familiarity = threshold_below(encoded.familiarity, 0.78);
  if (const Index dimensions = settings.count("clsi"); dimensions > 0) {
    const Index clusters = std::lround(std::sqrt(dimensions));
    encoder.reduction =
        clsi_basis(inner_products(encoder.seen.values, encoder.seen.values), dimensions, clusters);
  }
  return encoder;
}

EncodedClasses ClassEncoder::encode(const Descriptions& classes, const Settings& settings) const {
  if (classes.kind != kind) {
    throw InputError("{} holds {}, but the model was trained on {}", classes.source,
                     describe_kind(classes.kind), describe_kind(kind));
  }
  if (kind == Kind::kTexts)
    return encode_texts(*this, read_class_texts(classes, settings), settings, Own::kCounts);
  if (classes.values.cols() != seen.values.cols()) {
    throw InputError("{} has {} numbers per class, but the model needs {}", classes.source,
                     classes.values.cols(), seen.values.cols());
  }
  const ClassVectors vectors = encode_numbers(*this, classes.values);
  return {vectors, nearest_seen(*this, vectors, Own::kCounts)};
}

ClassViews ClassEncoder::views(const ClassVectors& vectors) const {
  const Index count = vectors.values.rows();
  if (kind == Kind::kGram) {
    // A new class's kernel with itself is not given, so it is taken to be typical.
    return {Matrix(vectors.values),
            Vector::Constant(count, Matrix(seen.values).diagonal().mean()),
            {},
            Matrix(count, 0)};
  }
  ClassViews views{inner_products(vectors.values, seen.values),
                   squared_row_lengths(vectors.values),
                   {},
                   Matrix(count, 0)};
  if (kind == Kind::kFeatures) {
    views.coordinates = vectors.values;
    return views;
  }
  views.colour_products = vectors.colours * seen.colours.transpose();
  if (reduction.size() > 0) {
    views.coordinates = views.products * reduction.transpose();
    views.products = views.coordinates * (reduction * inner_products(seen.values, seen.values));
    views.squared_lengths = views.coordinates.rowwise().squaredNorm();
  }
  return views;
}

}  // namespace wac
