// wac train, write, add and remove: the commands that make a model file.
#include "host/commands/model_update.h"
#include "host/model/checkpoint_folder.h"
#include "host/model/edit.h"
#include "host/model/manifest.h"
#include "tools/cli/commands.h"

namespace wac::cli {
namespace {

struct TrainArguments {
  DataSource data;
  TrainOptions options;
  std::string output;
};

struct EditArguments {
  std::string model;
  std::string output;
  ImageSource images;
  ClassSource classes;
  std::string word_vectors;
  std::vector<std::string> names;
};

void report_saved(Common& common, const Model& model, const std::string& path) {
  common.monitor.note(fmt::format("Saved {}: {} seen and {} unseen classes", path,
                                  model.seen_count(), model.unseen().size()));
  if (common.json) print_json(report_of(model));
}

void run_train(Common& common, const TrainArguments& arguments) {
  common.runtime.joins_ranks = true;
  const Runtime runtime(common.runtime, common.monitor);
  const Context& context = runtime.context();
  TrainOptions options = arguments.options;
  options.checkpoint_folder = arguments.output + ".checkpoint";
  method_named(options.method);  // before the data, which may take long to read

  ListedData data = list_data(context, arguments.data, options.settings);
  if (!data.listed.waiting_root.empty()) check_training(context, data.dataset, options);
  encode_photos(data, context.monitor);
  if (data.split) data.dataset = data.dataset.with_images(data.split->training);
  Model model = train(context, data.dataset, options);
  model.encoder = data.listed.encoder_json();
  if (context.ranks.rank() != 0) return;
  replace_model(model, arguments.output);
  CheckpointFolder::discard(options.checkpoint_folder);
  report_saved(common, model, arguments.output);
}

template <void (*kChange)(const Context&, Model&, const EditArguments&)>
void run_edit(Common& common, const EditArguments& arguments) {
  const Runtime runtime(common.runtime, common.monitor);
  const Model edited = update_model(arguments.model, arguments.output, [&](Model& model) {
    if (!arguments.word_vectors.empty()) move_word_vectors(model, arguments.word_vectors);
    model.text_encoders.move(arguments.images.encoder, arguments.classes.text_encoder);
    kChange(runtime.context(), model, arguments);
  });
  report_saved(common, edited, arguments.output);
}

void write_into(const Context& context, Model& model, const EditArguments& arguments) {
  if (arguments.classes.empty())
    throw InputError("give --texts, --names, --class-features, --class-embeddings or --class-gram");
  write_classes(context, model, load_classes_for(context, arguments.classes, model));
}

void add_into(const Context& context, Model& model, const EditArguments& arguments) {
  const std::vector<Descriptions> files = load_classes_for(context, arguments.classes, model);
  const auto check = [&](const LabelledImages& listed) {
    check_adding(context, model, listed, files);
  };
  add_photos(context, model,
             load_labelled_images(context, {arguments.images, arguments.classes},
                                  {model.encoder, arguments.model}, check),
             files);
}

void remove_from(const Context& context, Model& model, const EditArguments& arguments) {
  remove_classes(context, model, arguments.names);
}

std::pair<CLI::App&, EditArguments&> add_edit(CLI::App& app, Common& common, const char* name,
                                              const char* summary,
                                              void (*run)(Common&, const EditArguments&)) {
  auto [command, arguments] = add_command(app, name, summary, common, run);
  add_model(command, arguments.model)->required();
  add_output(command, "-o,--output", arguments.output, "MODEL",
             "The model to save; it may be the same file")
      ->required();
  return {command, arguments};
}

void add_description_options(CLI::App& command, EditArguments& arguments) {
  add_class_options(command, arguments.classes);
  command
      .add_option("--word-vectors", arguments.word_vectors,
                  "Where the model's word vectors are, if they have moved")
      ->type_name("FILE")
      ->group("Classes");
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
  auto [command, arguments] = add_edit(
      app, common, "write", "Add described classes to a model, or correct their descriptions",
      run_edit<write_into>);
  command
      .add_option("--encoder", arguments.images.encoder,
                  "Where the model's encoder is, if it has moved")
      ->type_name("ENCODER")
      ->group("Classes");
  add_description_options(command, arguments);
}

void add_add(CLI::App& app, Common& common) {
  auto [command, arguments] =
      add_edit(app, common, "add", "Add labelled photos to a model", run_edit<add_into>);
  add_labelled_image_options(command, arguments.images);
  add_description_options(command, arguments);
}

void add_remove(CLI::App& app, Common& common) {
  auto [command, arguments] =
      add_edit(app, common, "remove", "Remove classes from a model", run_edit<remove_from>);
  command.add_option("classes", arguments.names, "Their names")->type_name("CLASS")->required();
}

}  // namespace wac::cli
