#include "host/descriptions/class_encoder.h"

#include "host/core/indices.h"
#include "host/core/parallel.h"
#include "host/descriptions/clsi.h"
#include "host/device/host_products.h"
#include "host/io/names.h"

namespace wac {
namespace {

using Form = DescriptionKind::Form;

constexpr Index kProductsKept = 1 << 22;

SparseRows rows_of(const SparseRows& all, const std::vector<Index>& rows) {
  if (all.size() == 0) return {};
  SparseRows some(std::ssize(rows), all.cols());
  auto* ends = some.outerIndexPtr();
  for (Index i = 0; i < some.rows(); ++i) ends[i + 1] = ends[i] + all.row(rows[i]).nonZeros();
  some.resizeNonZeros(ends[some.rows()]);
  for (Index i = 0; i < some.rows(); ++i) {
    const Index first = all.outerIndexPtr()[rows[i]];
    std::copy_n(all.valuePtr() + first, ends[i + 1] - ends[i], some.valuePtr() + ends[i]);
    std::copy_n(all.innerIndexPtr() + first, ends[i + 1] - ends[i], some.innerIndexPtr() + ends[i]);
  }
  return some;
}

Vector squared_row_lengths(const SparseRows& rows) {
  return rows.cwiseAbs2() * Vector::Ones(rows.cols());
}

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
  ClassViews::ByKind& view = views.kinds.emplace_back(
      ClassViews::ByKind{fitted.kind, fitted.learnt.contains("standardizer"),
                         squared_row_lengths(vectors), std::move(is_described), vectors});
  Matrix coordinates(vectors.rows(), 0);
  if (fitted.kind->form == Form::kGramRow) {
    view.kept_products = vectors;
    // A new class's kernel with itself is not given, so it is taken to be typical.
    view.squared_lengths.setConstant(fitted.seen.diagonal().mean());
  } else if (fitted.learnt.contains("reduction")) {
    const Matrix& reduction = fitted.learnt.get("reduction", Learnt::kAny, fitted.seen.rows());
    const auto reduced = [&](const SparseRows& rows) {
      return product(inner_products(rows, fitted.seen), reduction, Transpose::kYes);
    };
    coordinates = reduced(vectors);
    view.squared_lengths = coordinates.rowwise().squaredNorm();
    view.vectors = coordinates.sparseView();
    view.compare_with(reduced(fitted.seen).sparseView());
  } else {
    if (fitted.kind->form == Form::kDense) coordinates = vectors;
    view.compare_with(fitted.seen);
  }
  views.coordinates.conservativeResize(Eigen::NoChange,
                                       views.coordinates.cols() + coordinates.cols());
  views.coordinates.rightCols(coordinates.cols()) = coordinates;
}

Vector familiarity_of(const FittedKind& fitted, const SparseRows& vectors, DescriptionBatch& batch,
                      Own own) {
  if (fitted.kind->familiarity != nullptr)
    return fitted.kind->familiarity(fitted.learnt, batch, own);
  const auto unit = [](const SparseRows& rows) -> SparseRows {
    return squared_row_lengths(rows).cwiseMax(1e-300).cwiseSqrt().cwiseInverse().asDiagonal() *
           rows;
  };
  const SparseRows seen = unit(fitted.seen);
  Vector nearest(vectors.rows());
  for_each_block(
      vectors.rows(), divide_up(kProductsKept, seen.rows()), [&](Index first, Index count) {
        const SparseRows some = vectors.middleRows(first, count);
        Matrix cosines =
            fitted.kind->form == Form::kGramRow ? Matrix(some) : inner_products(unit(some), seen);
        if (own == Own::kLeftOut) cosines.diagonal(first).setConstant(-HUGE_VAL);
        nearest.segment(first, count) = cosines.rowwise().maxCoeff();
      });
  return nearest;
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
  if (8 * b.nonZeros() > b.size()) return product(a, b, Transpose::kYes);
  const SparseRows by_column = b.transpose();
  Matrix products = large_matrix<double>(a.rows(), b.rows());
  parallel_for(a.rows(), [&](Index r) {
    products.row(r).setZero();
    for (SparseRows::InnerIterator term(a, r); term; ++term) {
      products.row(r) += term.value() * by_column.row(term.col());
    }
  });
  return products;
}

Matrix ClassViews::ByKind::products() const {
  return seen_vectors ? inner_products(vectors, *seen_vectors) : kept_products;
}

void ClassViews::ByKind::compare_with(const SparseRows& seen) {
  if (vectors.rows() * seen.rows() <= kProductsKept) {
    kept_products = inner_products(vectors, seen);
  } else {
    seen_vectors = std::make_shared<SparseRows>(seen);
  }
}

ClassViews ClassViews::select(const std::vector<Index>& classes,
                              const std::vector<Index>& seen) const {
  ClassViews part{{}, coordinates(classes, Eigen::all), aligned.select(classes)};
  for (const ByKind& view : kinds) {
    ByKind& own = part.kinds.emplace_back(
        ByKind{view.kind, view.is_standardized, view.squared_lengths(classes),
               view.is_described(classes), rows_of(view.vectors, classes)});
    if (view.seen_vectors) {
      own.compare_with(rows_of(*view.seen_vectors, seen));
    } else {
      own.kept_products = view.kept_products(classes, seen);
    }
  }
  return part;
}

std::size_t ClassViews::digest() const {
  std::size_t digest = size();
  for (const ByKind& view : kinds)
    digest =
        31 * (31 * digest + hash_of_values(view.products())) + hash_of_values(view.squared_lengths);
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
