#pragma once

#include "host/descriptions/explanation.h"
#include "host/methods/method.h"

namespace wac {

// What is known about how one written classifier came about.
struct WrittenClass {
  Explanation explanation;
  bool is_unfamiliar = false;  // its description is too unlike any seen class's to trust
  std::optional<QpOutcome> adjustment;
};

struct Model {
  const Method* method = nullptr;
  Settings settings;  // every key, as used
  Tuning tuning;
  std::string device;
  // The photo encoder, as JSON; empty for features of unknown origin.
  std::string encoder;
  Index word_vector_bytes = 0;  // the size of the word_vectors file

  // The seen classes in bytewise order, then the written ones in the order of writing.
  std::vector<std::string> classes;
  Index seen_count = 0;
  Matrix classifiers;  // a row per class
  std::vector<WrittenClass> written;

  ImageMap images;
  ClassEncoder descriptions;
  Learnt learnt;
  std::vector<Diagnostics::Transfer> transfers;

  Index written_count() const { return std::ssize(classes) - seen_count; }
  // Its place in `written`. An InputError for a seen or an unknown class.
  Index written_class_named(const std::string& name) const;
  // Whether its scores are log-probabilities.
  bool is_calibrated() const { return method->validates_itself; }
  bool keeps_basis() const { return images.compares_with_basis() || method->writes_with_qps; }

  // Rounds to the precision that the file keeps, so that a model behaves the same once saved.
  Matrix as_stored(Matrix values) const {
    if (!images.is_double) values = values.cast<float>().cast<double>();
    return values;
  }
  // Copies the basis images into the model, which until then reads them from where they came.
  void own_basis();
};

}  // namespace wac
