#include "host/model/forecast.h"

#include "host/io/names.h"

namespace wac {

Matrix predict_separations(const ClassViews& seen, const Vector& shots, const ClassViews& classes,
                           const Options& options) {
  const ClassKernel kernel(seen, options.class_kernel);
  const Matrix to_seen = kernel.to_seen(classes);
  return separations_of(to_seen / kernel.scale(), kernel.regress(to_seen, 0.2 + 8 / shots.array()));
}

std::optional<Range> expected_accuracy(const Model& model, const std::vector<Index>& classes) {
  if (!model.sharpness || classes.size() < 2) return std::nullopt;
  const EncodedClasses encoded =
      model.descriptions.encode(model.described(classes), model.options.descriptions);
  return expected_accuracy(predict_separations(model.descriptions.seen_views(model.seen_count()),
                                               model.shots(), encoded.views, model.options),
                           *model.sharpness);
}

std::string describe_expected_accuracy(const Model& model) {
  const std::vector<Index> classes = model.unseen();
  if (classes.size() < 2) return "";
  const std::string among =
      fmt::format("top-1 accuracy among the {} text-only classes (chance is {:.2g}%)",
                  classes.size(), 100.0 / classes.size());
  const auto range = expected_accuracy(model, classes);
  return range ? fmt::format("Expect {:.0f}% to {:.0f}% {}", std::floor(100 * range->low),
                             std::ceil(100 * range->high), among)
               : "There is too little to tell the " + among;
}

std::vector<Explanation> explain(const Model& model, const std::vector<Index>& classes) {
  if (classes.empty()) return {};
  const Options& options = model.options;
  const EncodedClasses encoded =
      model.descriptions.encode(model.described(classes), options.descriptions);
  const ClassKernel kernel(model.descriptions.seen_views(model.seen_count()), options.class_kernel);
  std::vector<Explanation> explanations =
      explain(model.descriptions, encoded, options.class_kernel.weights,
              kernel.regress(kernel.to_seen(encoded.views),
                             TrainingSet::ridges(options.regression, model.shots())),
              model.names());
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
