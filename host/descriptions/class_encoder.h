#pragma once

#include "host/descriptions/tfidf.h"
#include "host/io/descriptions.h"
#include "host/settings/settings.h"

namespace wac {

// Some classes as they compare with the seen ones: a row per class, a column per seen class.
struct ClassViews {
  Matrix products;  // inner products, or a precomputed kernel
  Vector squared_lengths;
  Matrix colour_products;  // texts only
  Matrix coordinates;      // class features, or texts after CLSI: a column per dimension

  Index size() const { return products.rows(); }
  // These classes as they compare with only those seen classes.
  ClassViews select(const std::vector<Index>& classes, const std::vector<Index>& seen) const;
};

// Classes as vectors, a row each: tf-idf of their texts, their features, or their rows of a Gram
// matrix.
struct ClassVectors {
  SparseRows values;
  Matrix colours;  // texts only
};

struct EncodedClasses {
  ClassVectors vectors;
  // How much each has in common with the seen classes; see ClassEncoder::least_familiarity.
  Vector familiarity;
};

// Turns descriptions into vectors. All of it is fitted on the seen classes alone.
struct ClassEncoder {
  Descriptions::Kind kind = Descriptions::Kind::kTexts;
  Vocabulary vocabulary;
  std::vector<std::string> spellings;  // of each term
  Index documents = 0;                 // that the vocabulary was counted in
  Matrix standardizer;                 // features: a row of means, then one of factors; or empty
  Matrix reduction;                    // CLSI's dimensions as mixtures of seen classes; or empty
  ClassVectors seen;
  // Below this, a description is less like the seen classes than any of them is like the others.
  double least_familiarity = 0;

  static ClassEncoder fit(const Descriptions& seen, const Settings& settings);
  EncodedClasses encode(const Descriptions& classes, const Settings& settings) const;
  ClassViews views(const ClassVectors& vectors) const;
};

}  // namespace wac
