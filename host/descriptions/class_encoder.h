#pragma once

#include <memory>

#include "host/descriptions/aligned.h"

namespace wac {

// Some classes as they compare with the seen ones: a row per class, a column per seen class.
struct ClassViews {
  struct ByKind {
    const DescriptionKind* kind;
    bool is_standardized;
    Vector squared_lengths;
    Vector is_described;  // 1 or 0
    SparseRows vectors;
    // The products are kept, or if they are many, made from these whenever they are needed.
    Matrix kept_products;
    std::shared_ptr<const SparseRows> seen_vectors;

    // Inner products, or a precomputed kernel.
    Matrix products() const;
    void compare_with(const SparseRows& seen);
  };

  std::vector<ByKind> kinds;
  Matrix coordinates;      // attributes, and texts after CLSI: a column per dimension
  AlignedVectors aligned;  // only under `matching`

  Index size() const { return coordinates.rows(); }
  bool is_described(Index c) const {
    return std::ranges::any_of(kinds, [&](const ByKind& view) { return view.is_described(c) > 0; });
  }
  // These classes as they compare with only those seen classes.
  ClassViews select(const std::vector<Index>& classes, const std::vector<Index>& seen) const;
  std::size_t digest() const;
};

Matrix inner_products(const SparseRows& a, const SparseRows& b);

// One kind of description, fitted on the seen classes.
struct FittedKind {
  const DescriptionKind* kind;
  Learnt learnt;    // the kind's own, with "is_described", "least_familiarity" and "reduction"
  SparseRows seen;  // a row per seen class
};

struct EncodedClasses {
  std::vector<SparseRows> vectors;  // per fitted kind
  ClassViews views;
  // Less like the seen classes, in every kind, than nearly any of them is like the others.
  std::vector<bool> is_unfamiliar;
};

// Turns descriptions into vectors, in each kind that two or more seen classes have. All of it is
// fitted on the seen classes alone.
struct ClassEncoder {
  std::vector<FittedKind> kinds;

  static ClassEncoder fit(const DescribedClasses& seen, const DescriptionOptions& options);

  // Call it on descriptions before they are fitted or encoded.
  void prepare(DescribedClasses& classes, const DescriptionOptions& options,
               Monitor& monitor) const;
  // A description of a kind that is not fitted is an InputError, unless classes are matched.
  EncodedClasses encode(const DescribedClasses& classes, const DescriptionOptions& options) const;
  ClassViews seen_views(Index seen_classes) const;
};

}  // namespace wac
