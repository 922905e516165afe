#include "host/api/wac/wac.h"
#include "host/calibration/softmax.h"
#include "host/core/indices.h"
#include "host/model/model_file.h"
#include "host/model/predict.h"
#include "host/model/runtime.h"
#include "host/model/score.h"
#include "host/model/train.h"
#include "host/model/write.h"

namespace wac {
namespace {

Runtime start(const Resources& resources) {
  return {{resources.device, resources.threads}, Workplace::silence()};
}

Images borrow(Features features) {
  return {{Array::borrow(features.data, Element::kFloat32, features.rows, features.cols,
                         features.cols, 1, "features")},
          Images::Kind::kFeatures};
}

Descriptions describe_classes(const Texts& texts) {
  Descriptions classes{.source = "texts"};
  for (const auto& [name, text] : texts) {
    classes.names.push_back(name);
    classes.texts.push_back({text});
  }
  return classes;
}

}  // namespace

Classifier::Classifier(Model model, Resources resources) : resources_(std::move(resources)) {
  model.own_basis();
  model_ = std::make_shared<const Model>(std::move(model));
}

Classifier Classifier::train(Features features, const std::vector<std::string>& labels,
                             const Texts& texts, const Training& training,
                             const Resources& resources) {
  TrainOptions options{.method = training.method, .tune = training.tune};
  for (const auto& [key, value] : training.settings) options.settings.set(key, value);
  return {wac::train(start(resources).context(),
                     Dataset::join(borrow(features), labels, "labels", describe_classes(texts)),
                     options),
          resources};
}

Classifier Classifier::load(const std::string& path, const Resources& resources) {
  return {load_model(path), resources};
}

void Classifier::save(const std::string& path) const { save_model(*model_, path); }

void Classifier::write(const Texts& texts) {
  Model larger = *model_;
  write_classifiers(start(resources_).context(), larger, describe_classes(texts));
  model_ = std::make_shared<const Model>(std::move(larger));
}

std::vector<std::string> Classifier::classes(const std::string& among) const {
  return pick(model_->classes, classes_among(*model_, among));
}

std::vector<float> Classifier::scores(Features features, const std::string& among) const {
  const std::vector<Index> classes = classes_among(*model_, among);
  std::vector<float> all;
  all.reserve(features.rows * classes.size());
  score_images(start(resources_).context(), *model_, borrow(features), classes, false,
               [&](Index /*first*/, Scores& tile) {
                 if (model_->is_calibrated()) exponentiate(tile);
                 all.insert(all.end(), tile.data(), tile.data() + tile.size());
               });
  return all;
}

std::vector<std::string> Classifier::predict(Features features, const std::string& among) const {
  return pick(model_->classes, best_classes(start(resources_).context(), *model_, borrow(features),
                                            classes_among(*model_, among), false, 0));
}

}  // namespace wac
