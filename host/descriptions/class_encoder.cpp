#include "host/descriptions/class_encoder.h"

#include "host/core/indices.h"
#include "host/core/parallel.h"
#include "host/descriptions/clsi.h"
#include "host/io/names.h"

namespace wac {
namespace {

using Form = DescriptionKind::Form;

std::vector<Index> described_by(const DescriptionKind& kind, const DescriptionBatch& batch) {
  return indices_where(batch.classes.size(), [&](Index c) {
    return kind.describes(batch.classes.descriptions[c], batch.options);
  });
}

Vector indicator(Index size, const std::vector<Index>& places) {
  Vector values = Vector::Zero(size);
  values(places).setOnes();
  return values;
}

void add_view(ClassViews& views, const FittedKind& fitted, const SparseRows& vectors,
              Vector is_described) {
  ClassViews::ByKind& view =
      views.kinds.emplace_back(ClassViews::ByKind{fitted.kind,
                                                  fitted.learnt.contains("standardizer"),
                                                  {},
                                                  {},
                                                  std::move(is_described),
                                                  vectors});
  if (fitted.kind->form == Form::kGramRow) {
    view.products = vectors;
    // A new class's kernel with itself is not given, so it is taken to be typical.
    view.squared_lengths.setConstant(vectors.rows(), Matrix(fitted.seen).diagonal().mean());
    return;
  }
  view.products = inner_products(vectors, fitted.seen);
  view.squared_lengths = vectors.cwiseAbs2() * Vector::Ones(vectors.cols());
  Matrix coordinates(vectors.rows(), 0);
  if (fitted.kind->form == Form::kDense) coordinates = vectors;
  if (fitted.learnt.contains("reduction")) {
    const Matrix& reduction = fitted.learnt.get("reduction", Learnt::kAny, fitted.seen.rows());
    coordinates = view.products * reduction.transpose();
    view.products = coordinates * (reduction * inner_products(fitted.seen, fitted.seen));
    view.squared_lengths = coordinates.rowwise().squaredNorm();
    view.vectors = coordinates.sparseView();
  }
  views.coordinates.conservativeResize(Eigen::NoChange,
                                       views.coordinates.cols() + coordinates.cols());
  views.coordinates.rightCols(coordinates.cols()) = coordinates;
}

Vector familiarity_of(const FittedKind& fitted, const SparseRows& vectors, DescriptionBatch& batch,
                      Own own) {
  if (fitted.kind->familiarity != nullptr)
    return fitted.kind->familiarity(fitted.learnt, batch, own);
  Matrix cosines = fitted.kind->form == Form::kGramRow
                       ? Matrix(vectors)
                       : inner_products(unit_rows(vectors), unit_rows(fitted.seen));
  if (own == Own::kLeftOut) cosines.diagonal().setConstant(-HUGE_VAL);
  return cosines.rowwise().maxCoeff();
}

// Well below the median, and below nearly every seen class.
double threshold_below(Vector familiarity, double share_of_median) {
  std::ranges::sort(familiarity);
  const double median = familiarity(familiarity.size() / 2);
  return std::min(median - (1 - share_of_median) * std::abs(median),
                  familiarity(familiarity.size() / 50));
}

const FittedKind* find_fitted(const std::vector<FittedKind>& kinds, const DescriptionKind& kind) {
  const auto found = std::ranges::find(kinds, &kind, &FittedKind::kind);
  return found == kinds.end() ? nullptr : &*found;
}

// A class with nothing to match would seldom win against those that have.
void require_all_aligned(const DescribedClasses& classes) {
  const std::vector<Index> lacking = indices_where(classes.size(), [&](Index c) {
    return stand_in(classes.descriptions[c], *aligned_kinds().front()) == nullptr;
  });
  if (lacking.empty()) return;
  throw InputError(
      "{} gives no embedding for {}, though the other classes are matched by theirs; give every "
      "class one, or train with --set matching=false",
      classes.source, quoted_list(pick(classes.names, lacking)));
}

void review_language(const DescribedClasses& classes, const Language& language, Monitor& monitor) {
  std::vector<std::string_view> texts;
  for (const Description& own : classes.descriptions)
    texts.insert(texts.end(), own.texts.begin(), own.texts.end());
  if (const std::string better = language.better_for(texts); !better.empty()) {
    monitor.warn(fmt::format(
        "{0}: the texts seem to be in {1}, but are read as {2}; a model has one language, which "
        "training takes from --language",
        classes.source, better, language.name));
  }
}

}  // namespace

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

ClassViews ClassViews::select(const std::vector<Index>& classes,
                              const std::vector<Index>& seen) const {
  ClassViews part{{}, coordinates(classes, Eigen::all), aligned.select(classes)};
  SparseRows picker(part.size(), size());
  for (Index i = 0; i < part.size(); ++i) picker.insert(i, classes[i]) = 1;
  for (const ByKind& view : kinds) {
    part.kinds.push_back(
        {view.kind, view.is_standardized, view.products(classes, seen),
         view.squared_lengths(classes), view.is_described(classes),
         view.vectors.size() == 0 ? SparseRows() : SparseRows(picker * view.vectors)});
  }
  return part;
}

std::size_t ClassViews::digest() const {
  std::size_t digest = size();
  for (const ByKind& view : kinds)
    digest =
        31 * (31 * digest + hash_of_values(view.products)) + hash_of_values(view.squared_lengths);
  return digest;
}

ClassEncoder ClassEncoder::fit(const DescribedClasses& seen, const DescriptionOptions& options) {
  if (options.matches) require_all_aligned(seen);
  ClassEncoder encoder;
  DescriptionBatch batch(seen, options);
  for (const DescriptionKind& kind : all_description_kinds()) {
    const std::vector<Index> described = described_by(kind, batch);
    if (described.size() < 2 || kind.form == Form::kAlignedOnly) continue;
    FittedKind& fitted = encoder.kinds.emplace_back(
        FittedKind{&kind, kind.fit == nullptr ? Learnt() : kind.fit(batch)});
    fitted.seen = kind.encode(fitted.learnt, batch);
    fitted.learnt["is_described"] = indicator(seen.size(), described);
    if (kind.form == Form::kAside) continue;
    const Vector familiarity = familiarity_of(fitted, fitted.seen, batch, Own::kLeftOut);
    fitted.learnt.set("least_familiarity",
                      threshold_below(familiarity(described), kind.familiar_share));
    if (kind.form == Form::kSparse && options.clsi > 0) {
      fitted.learnt["reduction"] = clsi_basis(inner_products(fitted.seen, fitted.seen),
                                              options.clsi, std::lround(std::sqrt(options.clsi)));
    }
  }
  return encoder;
}

void ClassEncoder::prepare(DescribedClasses& classes, const DescriptionOptions& options,
                           Monitor& monitor) const {
  review_language(classes, options.text_language(), monitor);
  for (const DescriptionKind& kind : all_description_kinds()) {
    const FittedKind* fitted = find_fitted(kinds, kind);
    if (kind.prepare != nullptr)
      kind.prepare(classes, options, fitted == nullptr ? nullptr : &fitted->learnt, monitor);
  }
}

EncodedClasses ClassEncoder::encode(const DescribedClasses& classes,
                                    const DescriptionOptions& options) const {
  EncodedClasses encoded{.views = {{}, Matrix(classes.size(), 0)},
                         .is_unfamiliar = std::vector(classes.size(), !options.matches)};
  DescriptionBatch batch(classes, options);
  if (options.matches) {
    require_all_aligned(classes);
    encoded.views.aligned = AlignedVectors::of(classes);
  }
  for (const DescriptionKind& kind : all_description_kinds()) {
    const std::vector<Index> described = described_by(kind, batch);
    const FittedKind* fitted = find_fitted(kinds, kind);
    if (kind.form == Form::kAlignedOnly ||
        (fitted == nullptr && (options.matches || described.empty())))
      continue;
    if (fitted == nullptr) {
      throw InputError(
          "{} describes {} by {}, but the model has learnt from no two photographed classes that "
          "are described so",
          classes.source, quoted_list(pick(classes.names, described)), kind.name);
    }
    const SparseRows& vectors = encoded.vectors.emplace_back(kind.encode(fitted->learnt, batch));
    if (vectors.cols() != fitted->seen.cols())
      throw InputError("the model is damaged: its {} have the wrong shape", kind.name);
    add_view(encoded.views, *fitted, vectors, indicator(classes.size(), described));
    if (kind.form == Form::kAside) continue;
    const Vector familiarity = familiarity_of(*fitted, vectors, batch, Own::kCounts);
    const double least = fitted->learnt.number("least_familiarity");
    for (const Index c : described)
      encoded.is_unfamiliar[c] = encoded.is_unfamiliar[c] && familiarity(c) < least;
  }
  return encoded;
}

ClassViews ClassEncoder::seen_views(Index seen_classes) const {
  ClassViews views{{}, Matrix(seen_classes, 0)};
  for (const FittedKind& fitted : kinds)
    add_view(views, fitted, fitted.seen, fitted.learnt.get("is_described", seen_classes, 1));
  return views;
}

}  // namespace wac
