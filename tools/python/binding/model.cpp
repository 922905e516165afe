#include <nlohmann/json.hpp>

#include "host/calibration/softmax.h"
#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/evaluation/evaluation_json.h"
#include "host/evaluation/evaluation_report.h"
#include "host/io/atomic_file.h"
#include "host/model/model_file.h"
#include "host/model/predict.h"
#include "host/model/score.h"
#include "host/model/write.h"
#include "tools/python/binding/binding.h"

namespace wac::python {
namespace {

using Names = std::vector<std::string>;
using Among = std::variant<std::string, Names>;
using Rows = std::vector<Index>;

Images images_of_array(const MatrixArgument& array, bool is_gram) {
  return {{borrow(array, "features")}, is_gram ? Images::Kind::kGram : Images::Kind::kFeatures};
}

Images images_for(const Model& model, const MatrixArgument& array) {
  return images_of_array(array, model.images.kernel == ImageKernel::kPrecomputed);
}

// Vectors are rows of a Gram matrix where the class kernel is "precomputed".
Descriptions as_set(Descriptions classes, const Settings& settings) {
  if (settings.text("class_kernel") == "precomputed" &&
      classes.kind == Descriptions::Kind::kFeatures)
    classes.kind = Descriptions::Kind::kGram;
  return classes;
}

Dataset join(const MatrixArgument& features, const Names& labels, const Descriptions& classes,
             const Settings& settings) {
  return Dataset::join(images_of_array(features, settings.text("image_kernel") == "precomputed"),
                       labels, "labels", as_set(classes, settings));
}

std::vector<Index> choose(const Model& model, const Among& among) {
  const auto* group = std::get_if<std::string>(&among);
  return group != nullptr ? classes_among(model, *group)
                          : classes_among(model, std::get<Names>(among), "among");
}

void bind_inputs(nb::module_& module) {
  nb::class_<Descriptions>(module, "Descriptions")
      .def_static("of_texts",
                  [](Names names, std::vector<Names> texts) {
                    return Descriptions{Descriptions::Kind::kTexts, "descriptions",
                                        std::move(names), std::move(texts)};
                  })
      .def_static("of_vectors", [](Names names, const MatrixArgument& values) {
        return Descriptions{Descriptions::Kind::kFeatures,
                            "descriptions",
                            std::move(names),
                            {},
                            borrow(values, "descriptions").load()};
      });

  nb::class_<TrainOptions>(module, "TrainOptions")
      .def("__init__", [](TrainOptions* self, std::string method,
                          const std::map<std::string, std::string>& values, bool tune) {
        Settings settings;
        for (const auto& [key, value] : values) settings.set(key, value);
        new (self) TrainOptions{std::move(method), settings, tune};
      });

  nb::class_<Dataset>(module, "Dataset")
      .def(
          "__init__",
          [](Dataset* self, const MatrixArgument& features, const Names& labels,
             const Descriptions& classes, const TrainOptions& options) {
            new (self) Dataset(join(features, labels, classes, options.settings));
          },
          nb::keep_alive<1, 2>())
      .def("named_split",
           [](const Dataset& self, const Names& unseen) {
             return named_split(self, {unseen, "`unseen`"});
           })
      .def(
          "folds",
          [](const Dataset& self, std::optional<Index> folds,
             const std::map<std::string, std::string>& group_of, std::uint64_t seed) {
            std::vector<ClassGroup> groups;
            groups.reserve(group_of.size());
            for (const auto& [name, group] : group_of) groups.push_back({name, group});
            return class_fold_splits(self, folds.value_or(kUsualFolds), groups, "groups", seed);
          },
          nb::arg().none(), nb::arg(), nb::arg());

  nb::class_<Protocol>(module, "Protocol")
      .def_static("of_rows", [](Rows training, Rows seen_test, Rows unseen_test) {
        return own_split({std::move(training), std::move(seen_test), std::move(unseen_test)});
      });
}

}  // namespace

// A Model never changes, so threads may share one: write() returns another.
void bind_model(nb::module_& module) {
  bind_inputs(module);
  nb::class_<Model>(module, "Model")
      .def_static(
          "train",
          [](const RuntimeOptions& resources, const Dataset& dataset, const TrainOptions& options) {
            return run(resources, [&](const Context& context) {
              Model model = train(context, dataset, options);
              model.own_basis();
              return model;
            });
          })
      .def_static(
          "load",
          [](const std::string& path) {
            Model model = load_model(path);
            model.own_basis();
            return model;
          },
          nb::call_guard<nb::gil_scoped_release>())
      .def("save", &save_model, nb::call_guard<nb::gil_scoped_release>())
      .def("write",
           [](const Model& self, const RuntimeOptions& resources, const Descriptions& classes) {
             return run(resources, [&](const Context& context) {
               Model larger = self;
               write_classifiers(context, larger, as_set(classes, self.settings));
               return larger;
             });
           })
      .def("classes", [](const Model& self,
                         const Among& among) { return pick(self.classes, choose(self, among)); })
      .def("scores",
           [](const Model& self, const RuntimeOptions& resources, const MatrixArgument& features,
              const Among& among, bool joint, bool as_probabilities) {
             return to_numpy(run(resources, [&](const Context& context) {
               if (as_probabilities) require_probabilities(self, "predict_proba");
               Scores scores = score_images(context, self, images_for(self, features),
                                            choose(self, among), joint);
               if (as_probabilities) exponentiate(scores);
               return scores;
             }));
           })
      .def("best_classes",
           [](const Model& self, const RuntimeOptions& resources, const MatrixArgument& features,
              const Among& among, bool joint, double min_confidence) {
             return to_numpy(run(resources,
                                 [&](const Context& context) {
                                   return best_classes(context, self, images_for(self, features),
                                                       choose(self, among), joint, min_confidence);
                                 }),
                             {features.shape(0)});
           })
      .def("expected_accuracy",
           [](const Model& self, Index classes) { return self.tuning.accuracy.among(classes); })
      .def("written_class_named", &Model::written_class_named)
      .def("manifest", [](const Model& self) { return manifest_of(self).dump(); })
      .def_prop_ro("method", [](const Model& self) { return std::string(self.method->name); })
      .def_prop_ro("input_cols",
                   [](const Model& self) { return self.images.parts.front().input_cols; })
      .def_ro("seen_count", &Model::seen_count);

  module.def("evaluate", [](const RuntimeOptions& resources, const Dataset& dataset,
                            const Protocol& protocol, const Names& methods,
                            const TrainOptions& options, bool joint, const std::string& report) {
    return run(resources, [&](const Context& context) {
      if (!report.empty()) check_writable(report);
      const Evaluation evaluation = evaluate(context, dataset, protocol, {methods, options, joint});
      if (!report.empty()) write_file_atomically(report, evaluation_page(evaluation));
      return evaluation_json(evaluation).dump();
    });
  });
}

}  // namespace wac::python
