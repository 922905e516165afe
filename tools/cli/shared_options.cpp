#include <filesystem>

#include "host/core/error.h"
#include "host/io/array_file.h"
#include "host/io/atomic_file.h"
#include "tools/cli/commands.h"

namespace wac::cli {
namespace {

constexpr const char* kOutputs = "Outputs";

// `location` may end in :NAME.
bool is_same_file(const std::string& path, const std::string& location) {
  std::error_code missing;
  return std::filesystem::equivalent(path, Location(location).path, missing);
}

void add_rgb_option(CLI::App& command, const char* name, std::optional<Rgb>& value,
                    const char* help) {
  command
      .add_option_function<Rgb>(
          name, [&value](const Rgb& rgb) { value = rgb; }, help)
      ->delimiter(',')
      ->type_name("R,G,B")
      ->group("Images");
}

template <class Value>
CLI::Option* add_file(CLI::App& command, const char* name, Value& value, const char* type,
                      const char* group, const char* help) {
  return command.add_option(name, value, help)
      ->type_name(type)
      ->group(group)
      ->allow_extra_args(false);
}

}  // namespace

CLI::Option* add_output(CLI::App& command, const char* name, std::string& path, const char* type,
                        const char* help) {
  return add_file(command, name, path, type, kOutputs, help);
}

CLI::Option* add_outputs(CLI::App& command, const char* name, std::vector<std::string>& paths,
                         const char* type, const char* help) {
  return add_file(command, name, paths, type, kOutputs, help);
}

CLI::Option* add_model(CLI::App& command, std::string& path) {
  return command.add_option("model", path, "A trained model")->type_name("MODEL");
}

void check_outputs(const CLI::App& command) {
  for (const CLI::Option* output : command.parse_order()) {
    if (output->get_group() != kOutputs) continue;
    for (const std::string& path : output->results()) {
      check_writable(path);
      if (!output->get_type_name().ends_with(".html")) check_seekable(path);
      for (const CLI::Option* other : command.parse_order()) {
        // An edit may replace the model that it edits.
        const bool may_replace = other == output || (other->get_type_name() == "MODEL" &&
                                                     output->get_type_name() == "MODEL");
        if (!may_replace && std::ranges::any_of(other->results(), [&](const std::string& file) {
              return is_same_file(path, file) || (file == path && other->get_group() == kOutputs);
            })) {
          throw InputError("{} would overwrite {}, which is given as {}", output->get_name(), path,
                           other->get_name());
        }
      }
    }
  }
}

void add_photo_options(CLI::App& command, ImageSource& source) {
  add_file(command, "--photos", source.photos, "DIR|LIST", "Images",
           "Photos, in a folder per class if they are labelled, or a .txt file of paths");
  add_file(command, "--encoder", source.encoder, "ENCODER", "Images",
           "Turns photos into features: a fetched name, a folder or FILE.onnx");
  add_rgb_option(command, "--mean", source.mean, "The encoder's input mean, on a scale of 0 to 1");
  add_rgb_option(command, "--std", source.std, "The encoder's input standard deviation");
}

void add_image_options(CLI::App& command, ImageSource& source) {
  add_file(command, "--features", source.features, "FILE[:NAME]", "Images",
           "A row per image; repeat it to combine several");
  command
      .add_option_function<std::string>(
          "--join",
          [&source](const std::string& how) {
            source.join = how == "rows" ? Join::kRows : Join::kColumns;
          },
          "Whether several --features hold different images, or more features of the same")
      ->type_name("rows|columns")
      ->check(CLI::IsMember({"rows", "columns"}).description(""))
      ->group("Images");
  add_file(command, "--image-gram", source.grams, "FILE[:NAME]", "Images",
           "A kernel to each training image; may be repeated");
  add_photo_options(command, source);
}

void add_class_options(CLI::App& command, ClassSource& source) {
  add_file(command, "--texts", source.texts, "PATH[:HEADING]", "Classes",
           "A folder of <class>.txt, one such file, a table, JSON or JSON Lines");
  add_file(command, "--class-features", source.features, "FILE[:NAME]", "Classes",
           "A table of class names and numbers, or any array with --class-names");
  add_file(command, "--class-embeddings", source.embeddings, "FILE[:NAME]", "Classes",
           "The same, of vectors in the images' own space, as from CLIP");
  add_file(command, "--names", source.checklist, "FILE", "Classes",
           "Classes by name alone, for an encoder with a text side");
  add_file(command, "--text-encoder", source.text_encoder, "ENCODER", "Classes",
           "A sentence encoder, such as minilm, to read the texts with");
  add_file(command, "--class-gram", source.gram, "FILE[:NAME]", "Classes",
           "A kernel to each seen class, in bytewise order of name");
  add_file(command, "--class-names", source.names, "FILE", "Classes",
           "The classes of an array's rows, and of numbered labels");
}

void add_labelled_image_options(CLI::App& command, ImageSource& source) {
  add_image_options(command, source);
  add_file(command, "--labels", source.labels, "FILE[:NAME]", "Images",
           "A class name per row, or a table of images and their classes");
}

void add_data_options(CLI::App& command, DataSource& source) {
  add_labelled_image_options(command, source.images);
  add_file(command, "--dataset", source.folder, "DIR", "Images",
           "An xlsa17 folder, or a file of splits in one");
  add_class_options(command, source.classes);
  add_file(command, "--prompt", source.classes.prompts, "TEXT", "Classes",
           "A caption with {} for a class's name; up to three are weighed");
  command
      .add_flag_callback(
          "--no-text-side", [&source] { source.classes.uses_text_side = false; },
          "Leave out what the encoder knows of names and texts")
      ->group("Classes");
}

void add_question_options(CLI::App& command, std::string& among, Question& question) {
  command.add_option("--among", among, "all (the default), seen, unseen, or a file of class names")
      ->type_name("CLASSES");
  command.add_flag("--closed", question.is_closed,
                   "Assume that each image is of one of the classes");
  command.add_flag("--raw", question.is_raw, "The method's own scores, in place of probabilities");
}

void add_setting_options(CLI::App& command, TrainOptions& options) {
  const auto assign_all = [&options](const std::vector<std::string>& assignments) {
    for (const std::string& assignment : assignments) options.settings.assign(assignment);
  };
  command
      .add_option_function<std::vector<std::string>>("--set", assign_all,
                                                     "Fix a setting; `wac methods` lists them")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command
      .add_option_function<std::string>(
          "--word-vectors",
          [&options](const std::string& path) { options.settings.set("word_vectors", path); },
          "A word2vec or GloVe file, in place of tf-idf")
      ->type_name("FILE")
      ->check(CLI::ExistingFile.description(""))
      ->group("Classes");
  command
      .add_option_function<std::string>(
          "--language",
          [&options](const std::string& name) { options.settings.set("language", name); },
          "Of the texts, such as german; the default is english")
      ->type_name("NAME")
      ->group("Classes");
  command.add_flag_callback(
      "--no-tune", [&options] { options.tune = false; },
      "Take the usual values of what --set leaves open");
}

}  // namespace wac::cli
