#include "host/model/explain.h"

#include "host/io/names.h"
#include "host/methods/matching.h"

namespace wac {
namespace {

// Each source's share in how a class's scores vary from one seen class's photos to another's.
void add_sources(const Model& model, const ClassViews& seen, const std::vector<Index>& classes,
                 const AlignedVectors& aligned, std::vector<Explanation>& explanations) {
  const Index cols = model.images.cols() - 1;
  const Matching matching = Matching::of(model.images, model.options, seen, model.learnt);
  const Matrix whole = model.classifiers(classes, Eigen::seqN(0, cols));
  // Few seen classes vary in few directions, so every direction counts a little.
  Matrix spread = model.learnt.get("means", seen.size(), cols);
  if (seen.size() > 0) spread.rowwise() -= spread.colwise().mean().eval();
  const Matrix weighed = whole * spread.transpose() * spread + 1.0 / cols * whole;
  const auto shares_of = [&](const Matrix& rows) -> Vector {
    return rows.leftCols(cols).cwiseProduct(weighed).rowwise().sum().array() /
           whole.cwiseProduct(weighed).rowwise().sum().array().max(1e-30);
  };

  std::vector<std::map<std::string_view, double>> shares(classes.size());
  Vector regression = Vector::Ones(std::ssize(classes));
  for (std::size_t k = 0; k < aligned.of_kind.size(); ++k) {
    const Vector own = model.options.trust.of_aligned[k] * shares_of(matching.cosines(aligned, k));
    regression -= own;
    for (Index i = 0; i < own.size(); ++i) {
      if (const auto* kind = stand_in(model.classes[classes[i]].description, *aligned_kinds()[k]))
        shares[i][kind->alignment->source] += own(i);
    }
  }
  for (Index i = 0; i < regression.size(); ++i) {
    if (matching.experience() > 0) shares[i]["seen classes"] = regression(i);
    std::vector<Influence>& sources = explanations[i].sources;
    for (const auto& [source, share] : shares[i]) sources.push_back({std::string(source), share});
    std::ranges::stable_sort(sources, std::greater(), &Influence::weight);
  }
}

}  // namespace

std::vector<Explanation> explain(const Model& model, const std::vector<Index>& classes) {
  if (classes.empty()) return {};
  const Options& options = model.options;
  const EncodedClasses encoded =
      model.descriptions.encode(model.described(classes), options.descriptions);
  const ClassViews seen = model.seen_views();
  std::vector<Explanation> explanations(classes.size());
  if (seen.size() >= 2) {
    const ClassKernel kernel(seen, options.class_kernel);
    explanations = explain(model.descriptions, encoded, options.class_kernel.weights,
                           ClassRegression(kernel, options.regression.ridges(model.shots()))
                               .of(kernel.to_seen(encoded.views)),
                           model.names());
  }
  if (options.descriptions.matches)
    add_sources(model, seen, classes, encoded.views.aligned, explanations);
  for (std::size_t i = 0; i < classes.size(); ++i)
    explanations[i] = model.classes[classes[i]].explanation.value_or(explanations[i]);
  return explanations;
}

Index unseen_class_named(const Model& model, const std::string& name) {
  const Index c = NameIndex(model.names()).require(name, "the model has no class");
  if (model.classes[c].is_seen())
    throw InputError("'{}' is a seen class: its classifier comes from its photos", name);
  return c;
}

}  // namespace wac
