// wac train and wac write: the commands that make a model file.
#include "host/commands/model_update.h"
#include "host/core/error.h"
#include "host/io/class_features.h"
#include "host/model/checkpoint_folder.h"
#include "host/model/write.h"
#include "tools/cli/commands.h"

namespace wac::cli {
namespace {

struct TrainArguments {
  DataSource data;
  TrainOptions options;
  std::string output;
};

struct WriteArguments {
  std::string model;
  ClassSource classes;
  std::string word_vectors;
  std::string output;
};

void report_saved(Common& common, const Model& model, const std::string& path) {
  common.monitor.note(fmt::format("Saved {}: {} seen and {} unseen classes", path, model.seen_count,
                                  model.written_count()));
  if (common.json) print_json(manifest_of(model));
}

void run_train(Common& common, const TrainArguments& arguments) {
  common.runtime.joins_ranks = true;
  const Runtime runtime(common.runtime, common.monitor);
  TrainOptions options = arguments.options;
  options.checkpoint_folder = arguments.output + ".checkpoint";
  method_named(options.method);  // before the data, which may take long to read

  ListedData data = list_data(runtime.context(), arguments.data);
  if (const size_t seen = data.dataset.classes_with_images().size(); seen < 2)
    throw InputError("training needs images of at least 2 classes, but has {}", seen);
  encode_photos(data, runtime.context().place.monitor);
  if (data.split) data.dataset = data.dataset.with_images(data.split->training);
  Model model = train(runtime.context(), data.dataset, options);
  model.encoder = data.listed.encoder_json();
  if (runtime.context().place.ranks.rank() != 0) return;
  replace_model(model, arguments.output);
  CheckpointFolder::discard(options.checkpoint_folder);
  report_saved(common, model, arguments.output);
}

void run_write(Common& common, const WriteArguments& arguments) {
  const Runtime runtime(common.runtime, common.monitor);
  Descriptions classes = load_classes(runtime.context(), arguments.classes);
  const Model written = update_model(arguments.model, arguments.output, [&](Model& model) {
    order_gram_columns(classes, {model.classes.begin(), model.classes.begin() + model.seen_count});
    write_classifiers(runtime.context(), model, classes, arguments.word_vectors);
  });
  report_saved(common, written, arguments.output);
}

}  // namespace

void add_train(CLI::App& app, Common& common) {
  auto [command, arguments] =
      add_command(app, "train",
                  "Learn from photographed classes; write classifiers for the other described ones",
                  common, run_train);
  add_output(command, "-o,--output", arguments.output, "MODEL", "The model to save")->required();
  command
      .add_option("--method", arguments.options.method,
                  "`wac methods` lists them; the default is auto")
      ->type_name("NAME");
  add_setting_options(command, arguments.options);
  add_data_options(command, arguments.data);
}

void add_write(CLI::App& app, Common& common) {
  auto [command, arguments] =
      add_command(app, "write", "Add a classifier for each described class that a model lacks",
                  common, run_write);
  command.add_option("model", arguments.model, "A trained model")->type_name("MODEL")->required();
  add_output(command, "-o,--output", arguments.output, "MODEL",
             "The model to save; it may be the same file")
      ->required();
  add_class_options(command, arguments.classes);
  command
      .add_option("--word-vectors", arguments.word_vectors,
                  "Where the model's word vectors are, if they have moved")
      ->type_name("FILE")
      ->group("Classes");
}

}  // namespace wac::cli
