#include "host/api/wac/wac.h"
#include "host/export/export.h"
#include "host/model/edit.h"
#include "host/model/model_file.h"
#include "host/model/predict.h"
#include "host/model/resident_model.h"
#include "host/model/train.h"

namespace wac {
namespace {

RuntimeOptions runtime_of(const Resources& resources) {
  return {resources.device, resources.threads};
}

Images borrow(Features features) {
  return {{Array::borrow(features.data, Element::kFloat32, features.rows, features.cols,
                         features.cols, 1, "features")},
          Images::Kind::kFeatures};
}

std::vector<Descriptions> describe_classes(const Texts& texts) {
  if (texts.empty()) return {};
  Descriptions classes{.source = "texts"};
  for (const auto& [name, text] : texts) {
    classes.names.push_back(name);
    classes.texts.push_back({text});
  }
  return {classes};
}

Question question_for(const Model& model, const std::string& among, const Asking& asking) {
  const std::optional<Priors> priors = priors_named(asking.priors);
  if (!priors) throw InputError("priors is '{}', but must be batch or equal", asking.priors);
  return {classes_among(model, among), *priors, asking.closed, false, asking.raw};
}

template <class Change>
Model edited(Model model, const Resources& resources, Change change) {
  change(Runtime(runtime_of(resources), null_monitor()).context(), model);
  return model;
}

}  // namespace

Classifier::Classifier(Model model, Resources resources)
    : model_(std::make_shared<ResidentModel>(std::move(model), null_monitor())),
      resources_(std::move(resources)) {}

Classifier Classifier::train(Features features, const std::vector<std::string>& labels,
                             const Texts& texts, const Training& training,
                             const Resources& resources) {
  TrainOptions options{.method = training.method, .tune = training.tune};
  for (const auto& [key, value] : training.settings) options.settings.set(key, value);
  return {wac::train(Runtime(runtime_of(resources), null_monitor()).context(),
                     Dataset::join({borrow(features), labels, "labels"}, describe_classes(texts)),
                     options),
          resources};
}

Classifier Classifier::load(const std::string& path, const Resources& resources) {
  return {load_model(path), resources};
}

void Classifier::save(const std::string& path) const { save_model(model_->model(), path); }

void Classifier::write(const Texts& texts) {
  const auto change = [&](const Context& context, Model& model) {
    write_classes(context, model, describe_classes(texts));
  };
  *this = {edited(model_->model(), resources_, change), resources_};
}

void Classifier::add(Features features, const std::vector<std::string>& labels,
                     const Texts& texts) {
  const auto change = [&](const Context& context, Model& model) {
    add_photos(context, model, {borrow(features), labels, "labels"}, describe_classes(texts));
  };
  *this = {edited(model_->model(), resources_, change), resources_};
}

void Classifier::remove(const std::vector<std::string>& classes) {
  const auto change = [&](const Context& context, Model& model) {
    remove_classes(context, model, classes);
  };
  *this = {edited(model_->model(), resources_, change), resources_};
}

std::vector<std::string> Classifier::classes(const std::string& among) const {
  return pick(model_->model().names(), classes_among(model_->model(), among));
}

std::vector<float> Classifier::scores(Features features, const std::string& among,
                                      const Asking& asking) const {
  const Model& model = model_->model();
  Scores all =
      model_->predict(runtime_of(resources_), features.rows, false, [&](Predictor& predictor) {
        return predictor.answer(borrow(features), question_for(model, among, asking)).scores;
      });
  if (model.calibration && !asking.raw) exponentiate(all);
  return {all.data(), all.data() + all.size()};
}

std::vector<std::string> Classifier::predict(Features features, const std::string& among,
                                             const Asking& asking) const {
  const Model& model = model_->model();
  return pick(
      model.names(),
      model_->predict(runtime_of(resources_), features.rows, false, [&](Predictor& predictor) {
        return best_classes(predictor, borrow(features), question_for(model, among, asking), 0);
      }));
}

void Classifier::export_onnx(const std::string& path, const std::string& among,
                             const Asking& asking) const {
  const Model& model = model_->model();
  wac::export_onnx(Runtime(runtime_of(resources_), null_monitor()).context(), model,
                   question_for(model, among, asking), path);
}

}  // namespace wac
