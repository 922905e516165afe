#include "host/commands/demo.h"

#include <fmt/format.h>
#include <stb/stb_image_write.h>

#include <filesystem>

#include "host/commands/moths.h"
#include "host/commands/sources.h"
#include "host/core/error.h"
#include "host/io/atomic_file.h"
#include "host/io/npz.h"
#include "host/model/edit.h"
#include "host/model/model_file.h"
#include "host/model/predict.h"
#include "host/model/train.h"

namespace wac {
namespace {

namespace fs = std::filesystem;

constexpr int kSeenMoths = 36;
constexpr int kUnseenMoths = 8;
constexpr int kPicturesPerMoth = 20;
constexpr int kPicturesShown = 6;
constexpr const char* kMarkerFile = "SYNTHETIC.txt";
constexpr const char* kSyntheticNotice =
    "Synthetic: these moths do not exist, and a program made their pictures and prose.";

constexpr std::string_view kDemoPage = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>A synthetic field guide</title>
<style>
body {{ font: 15px/1.4 system-ui, sans-serif; margin: 1.5rem 2rem; color: #222; max-width: 60rem }}
td {{ padding: 3px 14px 3px 0 }} td + td {{ white-space: nowrap }} small, p {{ color: #555 }}
img {{ vertical-align: middle; border-radius: 4px; margin-right: 4px }} .wrong {{ outline: 3px solid #d33; outline-offset: -3px }}
</style>
<h2>Recognised from their text alone</h2>
<p>{} The model saw no picture of these {}; red frames mark its mistakes.</p>
<table>{}</table>
<h2>The {} that it learnt from</h2>
<table>{}</table>
</html>
)";

std::string picture_path(const std::string& side, const demo::Moth& moth, int number) {
  return fmt::format("{}_photos/{}/{:02}.png", side, moth.name(), number);
}

// Makes <side>_texts, <side>_photos, <side>.npy and <side>.txt.
DataSource publish(const fs::path& folder, const std::string& side,
                   std::span<const demo::Moth> moths, std::mt19937& random) {
  DataSource source{{.features = {folder / (side + ".npy")}, .labels = folder / (side + ".txt")},
                    {.texts = folder / (side + "_texts")}};
  fs::create_directories(source.classes.texts);
  MatrixOf<float> features;
  std::vector<std::string> labels;
  for (const demo::Moth& moth : moths) {
    write_file_atomically(source.classes.texts + "/" + moth.name() + ".txt",
                          moth.description() + "\n");
    for (int number = 0; number < kPicturesPerMoth; ++number) {
      const demo::Picture picture = demo::draw(moth, random);
      const fs::path path = folder / picture_path(side, moth, number);
      fs::create_directories(path.parent_path());
      if (stbi_write_png(path.c_str(), demo::kPictureSide, demo::kPictureSide, 3, picture.data(),
                         0) == 0)
        throw Failure("cannot write {}", path.string());
      const Eigen::VectorXf row = demo::pixel_features(picture);
      features.resize(std::ssize(moths) * kPicturesPerMoth, row.size());
      features.row(std::ssize(labels)) = row;
      labels.push_back(moth.name());
    }
  }
  write_npy(source.images.features.front(), view_of(features));
  write_file_atomically(source.images.labels, fmt::format("{}\n", fmt::join(labels, "\n")));
  return source;
}

std::string page_row(const std::string& side, const demo::Moth& moth,
                     std::span<const std::string> predicted, const std::string& result) {
  std::string pictures;
  for (int number = 0; number < kPicturesShown; ++number) {
    const std::string taken_for = predicted.empty() ? moth.name() : predicted[number];
    pictures +=
        fmt::format(R"(<img src="{0}" alt="{1}" title="{1}"{2}>)", picture_path(side, moth, number),
                    taken_for, taken_for == moth.name() ? "" : R"( class="wrong")");
  }
  return fmt::format("<tr><td><b>{}</b><br><small>{}</small><td>{}<td>{}\n", moth.name(),
                     moth.description(), pictures, result);
}

void claim_folder(const fs::path& folder) {
  if (fs::exists(folder) &&
      !(fs::is_directory(folder) && (fs::is_empty(folder) || fs::exists(folder / kMarkerFile)))) {
    throw InputError("{} is in use; give the demo a new or empty folder", folder.string());
  }
  fs::create_directories(folder);
  write_file_atomically(folder / kMarkerFile, fmt::format("{}\n", kSyntheticNotice));
}

}  // namespace

std::vector<DemoClass> run_demo(const Context& context, const std::string& folder) {
  claim_folder(folder);
  const std::vector<demo::Moth> moths = demo::invent_moths(kSeenMoths + kUnseenMoths);
  const auto seen_moths = std::span(moths).first(kSeenMoths);
  const auto unseen_moths = std::span(moths).last(kUnseenMoths);
  std::mt19937 random(context.run.seed);
  context.monitor.note(fmt::format("Making a field guide in {}. {}", folder, kSyntheticNotice));
  const DataSource seen = publish(folder, "seen", seen_moths, random);
  const DataSource unseen = publish(folder, "unseen", unseen_moths, random);

  Model model = train(context, list_data(context, seen).dataset, {});
  write_classes(context, model, load_classes(context, unseen.classes));
  save_model(model, folder + "/moths.wac");
  Predictor predictor(context, model);
  const std::vector<std::string> predicted = pick(
      model.names(),
      best_classes(predictor, list_images(context, unseen.images).images, {model.unseen()}, 0));

  std::vector<DemoClass> results;
  std::string unseen_rows;
  for (const demo::Moth& moth : unseen_moths) {
    const auto own =
        std::span(predicted).subspan(results.size() * kPicturesPerMoth, kPicturesPerMoth);
    results.push_back(
        {moth.name(), moth.description(), kPicturesPerMoth, std::ranges::count(own, moth.name())});
    unseen_rows +=
        page_row("unseen", moth, own,
                 fmt::format("{} of {} right", results.back().recognised, kPicturesPerMoth));
  }
  std::string seen_rows;
  for (const demo::Moth& moth : seen_moths) seen_rows += page_row("seen", moth, {}, "");
  write_file_atomically(
      folder + "/index.html",
      fmt::format(kDemoPage, kSyntheticNotice, kUnseenMoths, unseen_rows, kSeenMoths, seen_rows));
  return results;
}

}  // namespace wac
