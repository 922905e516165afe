#include "host/evaluation/evaluation_json.h"
#include "host/export/export.h"
#include "host/io/names.h"
#include "host/model/edit.h"
#include "host/model/explain.h"
#include "host/model/forecast.h"
#include "host/model/manifest.h"
#include "host/model/model_file.h"
#include "host/model/predict.h"
#include "host/model/resident_model.h"
#include "tools/python/binding/binding.h"

namespace wac::python {
namespace {

using Among = std::variant<std::string, Names>;
using Abundances = std::vector<std::pair<std::string, double>>;
using LabelsByName = std::vector<std::pair<std::string, std::string>>;  // as JSON; the last wins

// It never changes, so threads may share one: an edit returns another.
struct PythonModel {
  PythonMonitor monitor;
  ResidentModel resident;

  PythonModel(Model model, const LabelsByName& labels)
      : resident(labelled(std::move(model), labels), monitor) {}
  const Model* operator->() const { return &resident.model(); }
  const Model& operator*() const { return resident.model(); }

  static Model labelled(Model model, const LabelsByName& labels) {
    const NameIndex index(model.names());
    for (const auto& [name, label] : labels) {
      const auto c = index.find(name);
      if (c) model.classes[*c].label = Json::parse(label) == model.classes[*c].name ? "" : label;
    }
    return model;
  }

  template <class Change>
  PythonModel* edited(const RuntimeOptions& resources, const LabelsByName& labels,
                      Change change) const {
    return run(resources, [&](const Context& context) {
      Model copy = **this;
      change(context, copy);
      return new PythonModel(std::move(copy), labels);
    });
  }

  template <class Work>
  auto predict(const RuntimeOptions& resources, const Array& features, const Question& question,
               Work work) {
    const nb::gil_scoped_release release;
    return resident.predict(
        resources, features.rows(), question.is_joint, [&](Predictor& predictor) {
          return work(predictor, images_for(predictor.model().options, features));
        });
  }

  std::vector<Index> choose(const Among& among) {
    const auto* group = std::get_if<std::string>(&among);
    return group != nullptr ? classes_among(**this, *group)
                            : classes_among(**this, std::get<Names>(among), "among", monitor);
  }
};

Question ask(PythonModel& model, const Among& among,
             const std::variant<std::string, Abundances>& priors, bool is_closed, bool is_joint,
             bool is_raw) {
  Question question{model.choose(among), {}, is_closed, is_joint, is_raw};
  if (const auto* name = std::get_if<std::string>(&priors)) {
    if (!priors_named(*name))
      throw InputError("priors is '{}', but must be batch, equal or a mapping", *name);
    question.priors = *priors_named(*name);
  } else {
    question.priors = given_priors(*model, question.among, std::get<Abundances>(priors), "priors");
  }
  return question;
}

void bind_edits(nb::class_<PythonModel>& type) {
  using Files = std::vector<Descriptions>;
  using Places = std::pair<std::string, std::string>;  // of the two encoders, if they are named
  type.def_static(
          "train",
          [](const RuntimeOptions& resources, const Dataset& dataset, const TrainOptions& options,
             const LabelsByName& labels, const std::string& encoder) {
            return run(resources, [&](const Context& context) {
              Model model = train(context, dataset, options);
              model.encoder = encoder;
              return new PythonModel(std::move(model), labels);
            });
          })
      .def_static(
          "load", [](const std::string& path) { return new PythonModel(load_model(path), {}); },
          nb::call_guard<nb::gil_scoped_release>())
      .def(
          "save", [](const PythonModel& self, const std::string& path) { save_model(*self, path); },
          nb::call_guard<nb::gil_scoped_release>())
      .def("write",
           [](const PythonModel& self, const RuntimeOptions& resources, const Files& files,
              const LabelsByName& labels, const Places& places) {
             return self.edited(resources, labels, [&](const Context& context, Model& model) {
               model.text_encoders.move(places.first, places.second);
               write_classes(context, model, descriptions_for(model.options, files));
             });
           })
      .def("add",
           [](const PythonModel& self, const RuntimeOptions& resources, const Array& features,
              const Names& names, const Files& files, const LabelsByName& labels,
              const Places& places) {
             return self.edited(resources, labels, [&](const Context& context, Model& model) {
               model.text_encoders.move(places.first, places.second);
               add_photos(context, model, {images_for(model.options, features), names, "labels"},
                          descriptions_for(model.options, files));
             });
           })
      .def("remove",
           [](const PythonModel& self, const RuntimeOptions& resources, const Names& names) {
             return self.edited(resources, {}, [&](const Context& context, Model& model) {
               remove_classes(context, model, names);
             });
           });
}

void bind_answers(nb::class_<PythonModel>& type) {
  type.def("ask", &ask)
      .def("answer",
           [](PythonModel& self, const RuntimeOptions& resources, const Array& features,
              const Question& question, bool as_probabilities) {
             Answers answers = self.predict(resources, features, question,
                                            [&](Predictor& predictor, const Images& images) {
                                              if (as_probabilities)
                                                require_probabilities(*self, question, "this call");
                                              Answers all = predictor.answer(images, question);
                                              if (as_probabilities) exponentiate(all.scores);
                                              return all;
                                            });
             return std::pair(
                 to_numpy(std::move(answers.scores)),
                 to_numpy(std::move(answers.other), {static_cast<std::size_t>(features.rows())}));
           })
      .def("best_classes",
           [](PythonModel& self, const RuntimeOptions& resources, const Array& features,
              const Question& question, double min_confidence) {
             return to_numpy(self.predict(resources, features, question,
                                          [&](Predictor& predictor, const Images& images) {
                                            return best_classes(predictor, images, question,
                                                                min_confidence);
                                          }),
                             {static_cast<std::size_t>(features.rows())});
           })
      .def("export",
           [](const PythonModel& self, const RuntimeOptions& resources, const Question& question,
              const std::string& path) {
             run(resources,
                 [&](const Context& context) { export_onnx(context, *self, question, path); });
           })
      .def("evaluate", [](const PythonModel& self, const RuntimeOptions& resources,
                          const Array& features, const Names& names, bool joint) {
        return run(resources, [&](const Context& context) {
          return evaluation_json(
                     evaluate_model(context, *self,
                                    {images_for(self->options, features), names, "labels"}, joint))
              .dump();
        });
      });
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<Question>(module, "Question").def_ro("among", &Question::among);
  nb::class_<PythonModel> type(module, "Model");
  bind_edits(type);
  bind_answers(type);
  type.def("classes",
           [](const PythonModel& self) {
             LabelsByName classes;
             for (const ClassRecord& record : self->classes)
               classes.emplace_back(record.name, record.label);
             return classes;
           })
      .def("find",
           [](const PythonModel& self, const Names& names) {
             const NameIndex index(self->names());
             std::vector<Index> found;
             for (const std::string& name : names) found.push_back(index.find(name).value_or(-1));
             return found;
           })
      .def("expected_accuracy",
           [](const PythonModel& self, const RuntimeOptions& resources, const Question& question) {
             const ThreadLimit threads(resources.threads);
             std::vector<Index> classes = question.among;
             std::erase_if(classes, [&](Index c) { return self->classes[c].is_seen(); });
             const auto range = expected_accuracy(*self, classes);
             return range ? std::optional(std::pair(range->low, range->high)) : std::nullopt;
           })
      .def("explain",
           [](const PythonModel& self, const std::string& name) {
             return written_json(*self, {unseen_class_named(*self, name)}).front().dump();
           })
      .def("manifest", [](const PythonModel& self) { return report_of(*self).dump(); })
      .def_prop_ro("method",
                   [](const PythonModel& self) { return std::string(self->method->name); })
      .def_prop_ro("input_cols",
                   [](const PythonModel& self) { return self->images.parts.front().input_cols; })
      .def_prop_ro("headings",
                   [](const PythonModel& self) { return self->images.parts.front().headings; })
      .def_prop_ro("encoder", [](const PythonModel& self) { return self->encoder; })
      .def_prop_ro("seen_count", [](const PythonModel& self) { return self->seen_count(); });
}

}  // namespace wac::python
