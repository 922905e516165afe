#include "host/commands/contact_sheet.h"
#include "host/commands/embedding_file.h"
#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/io/atomic_file.h"
#include "host/io/csv_output.h"
#include "host/io/labels.h"
#include "host/io/npz.h"
#include "host/model/model_file.h"
#include "host/model/predict.h"
#include "host/model/score.h"
#include "tools/cli/commands.h"

namespace wac::cli {
namespace {

struct ClassifyArguments {
  std::string model;
  ImageSource images;
  std::string among = "all";
  PredictOptions predict;
  bool joint = false;
  std::string scores;
  std::string sheet;
};

// Prints predictions as they come, as CSV or as one JSON array.
class PredictionPrinter {
 public:
  PredictionPrinter(const std::vector<std::string>& classes, const std::vector<std::string>& paths,
                    bool json)
      : paths_(paths), json_(json) {
    for (const std::string& name : classes) cells_.push_back(cell(name));
    cells_.push_back(cell(kUnsure));
  }

  void print(const std::vector<Prediction>& predictions) {
    std::string text = has_started_ ? "" : json_ ? "[" : "image,class,score\n";
    for (const auto& [image, column, score] : predictions) {
      const std::string name = paths_.empty() ? std::to_string(image) : cell(paths_[image]);
      const std::string& chosen = column ? cells_[*column] : cells_.back();
      if (json_) {
        fmt::format_to(std::back_inserter(text), R"({}{{"image": {}, "class": {}, "score": {}}})",
                       has_started_ ? ",\n " : "", name, chosen, score);
      } else {
        fmt::format_to(std::back_inserter(text), "{},{},{}\n", name, chosen, score);
      }
      has_started_ = true;
    }
    fmt::print("{}", text);
  }

  void finish() const { fmt::print("{}", json_ ? "]\n" : ""); }

 private:
  std::string cell(std::string_view text) const { return json_ ? json_text(text) : csv_cell(text); }

  const std::vector<std::string>& paths_;
  bool json_;
  std::vector<std::string> cells_;
  bool has_started_ = false;
};

std::vector<Index> chosen_classes(const Model& model, const std::string& among) {
  const bool is_group = among == "all" || among == "seen" || among == "unseen";
  return is_group ? classes_among(model, among) : classes_among(model, read_names(among), among);
}

void run_classify(Common& common, const ClassifyArguments& arguments) {
  const Runtime runtime(common.runtime, common.monitor);
  const Model model = load_model(arguments.model);
  const std::vector<Index> among = chosen_classes(model, arguments.among);
  const std::vector<std::string> classes = pick(model.classes, among);
  if (!model.is_calibrated() && among.front() < model.seen_count &&
      among.back() >= model.seen_count) {
    common.monitor.note(
        fmt::format("{} does not calibrate unseen classes against seen ones; see --among unseen, "
                    "or the method auto",
                    model.method->name));
  }
  if (arguments.predict.min_confidence > 0) require_probabilities(model, "a minimum confidence");
  if (arguments.joint) require_probabilities(model, "--joint");
  ListedImages loaded =
      list_images(runtime.context(), arguments.images, {model.encoder, arguments.model});
  model.images.require_fit(loaded.images);
  if (!arguments.sheet.empty() && loaded.paths().empty())
    throw InputError("--sheet needs --photos, or a file made by `wac embed`");
  encode_photos(loaded, common.monitor);

  std::optional<NpzWriter> scores_file;
  if (!arguments.scores.empty()) {
    scores_file.emplace(arguments.scores).add("classes", classes);
    add_paths(*scores_file, loaded);
    scores_file->begin_rows("scores", loaded.images.rows(), std::ssize(among));
  }
  PredictionPrinter printer(classes, loaded.paths(), common.json);
  std::vector<Prediction> for_sheet;
  score_images(runtime.context(), model, loaded.images, among, arguments.joint,
               [&](Index first, Scores& scores) {
                 const std::vector<Prediction> predictions =
                     predict(model, first, scores, arguments.predict);
                 common.monitor.clear_progress();
                 printer.print(predictions);
                 if (scores_file) scores_file->add_rows(view_of(scores));
                 if (!arguments.sheet.empty())
                   for_sheet.insert(for_sheet.end(), predictions.begin(), predictions.end());
               });
  printer.finish();
  if (scores_file) scores_file->commit();
  if (!arguments.sheet.empty()) {
    write_file_atomically(arguments.sheet, contact_sheet(loaded.paths(), classes, for_sheet,
                                                         model.is_calibrated(), common.monitor));
  }
}

}  // namespace

void add_classify(CLI::App& app, Common& common) {
  auto [command, arguments] =
      add_command(app, "classify", "Print the likeliest classes of images", common, run_classify);
  command.add_option("model", arguments.model, "A trained model")->type_name("MODEL")->required();
  command
      .add_option("--among", arguments.among,
                  "all (the default), seen, unseen, or a file of class names")
      ->type_name("CLASSES");
  command.add_option("--top", arguments.predict.top, "Classes to print per image")
      ->type_name("K")
      ->check(CLI::PositiveNumber.description(""));
  command
      .add_option("--min-confidence", arguments.predict.min_confidence,
                  "Print \"unsure\" where the best probability is lower")
      ->type_name("P")
      ->check(CLI::Range(0.0, 1.0).description(""));
  command.add_flag("--joint", arguments.joint,
                   "First refine the unseen classifiers on all of these images (transductive)");
  add_output(command, "--scores", arguments.scores, "FILE.npz", "Also save every score");
  add_output(command, "--sheet", arguments.sheet, "FILE.html",
             "Also save a contact sheet of the photos");
  add_image_options(command, arguments.images);
}

}  // namespace wac::cli
