#include "host/evaluation/evaluate.h"

#include "host/commands/evaluation_sources.h"
#include "host/core/error.h"
#include "host/evaluation/evaluation_files.h"
#include "host/evaluation/evaluation_json.h"
#include "host/evaluation/evaluation_tables.h"
#include "host/model/model_file.h"
#include "tools/cli/commands.h"

namespace wac::cli {
namespace {

struct EvaluateArguments {
  std::string model;
  DataSource data;
  SplitSource split;
  EvaluateOptions options;
  std::string scores;
  EvaluationFiles files;
};

Evaluation evaluate_as_asked(const Context& context, const EvaluateArguments& arguments) {
  if (!arguments.model.empty()) {
    const Model model = load_model(arguments.model);
    check_question(model, {.is_joint = arguments.options.joint});
    const auto check = [&](const LabelledImages& listed) { model.images.aligned(listed.images); };
    return evaluate_model(
        context, model,
        load_labelled_images(context, arguments.data, {model.encoder, arguments.model}, check),
        arguments.options.joint);
  }
  if (!arguments.scores.empty()) {
    const std::vector<std::string>& unseen = arguments.split.unseen;
    if (unseen.size() > 1) throw InputError("--scores are of one split, so give --unseen once");
    return evaluate_scores(load_scores(context, arguments.scores, arguments.data.images.labels,
                                       arguments.data.classes.names),
                           read_names(unseen.front()), unseen.front());
  }
  check_methods(arguments.options);  // before the data, which may take long to read
  if (!arguments.data.images.has_images() && arguments.data.folder.empty()) {
    throw InputError(
        "evaluate needs labelled images to measure on: give --photos, --features with --labels, "
        "or --dataset");
  }
  ListedData data = list_data(context, arguments.data, arguments.options.training.settings);
  if (!data.listed.waiting_root.empty()) {
    ListedData unread = data;
    unread.dataset.images = {};
    check_evaluation(context, data.dataset,
                     load_protocols(unread, arguments.split, context.run.seed), arguments.options);
    encode_photos(data, context.monitor);
  }
  return evaluate(context, data.dataset, load_protocols(data, arguments.split, context.run.seed),
                  arguments.options);
}

void run_evaluate(Common& common, const EvaluateArguments& arguments) {
  arguments.files.check();
  const Runtime runtime(common.runtime, common.monitor);
  Evaluation evaluation = evaluate_as_asked(runtime.context(), arguments);
  evaluation.provenance.command = shell_command(common.words);
  common.monitor.clear_progress();
  common.json ? print_json(evaluation_json(evaluation)) : print_text(evaluation_text(evaluation));
  arguments.files.save(evaluation);
}

}  // namespace

void add_evaluate(CLI::App& app, Common& common) {
  auto [command, arguments] = add_command(
      app, "evaluate", "Measure methods on classes that they have not seen, or a saved model",
      common, run_evaluate);
  SplitSource& split = arguments.split;
  auto* unseen = command
                     .add_option("--unseen", split.unseen,
                                 "The unseen classes of a split; repeat it for several")
                     ->allow_extra_args(false)
                     ->type_name("FILE");
  command
      .add_option("--seen", split.seen,
                  "The seen classes, once or per split; the default is all others")
      ->allow_extra_args(false)
      ->type_name("FILE")
      ->needs(unseen);
  command.add_option("--folds", split.folds, "Class folds; the default is 5")
      ->type_name("K")
      ->excludes(unseen);
  command
      .add_option("--groups", split.groups,
                  "A table of class and group, to keep groups in one fold")
      ->type_name("FILE")
      ->excludes(unseen);
  auto* repeats = command
                      .add_option("--repeats", split.repeats,
                                  "Times to redraw the folds and the held-out images")
                      ->type_name("N");
  auto* methods = command
                      .add_option("--method", arguments.options.methods,
                                  "The default is auto; all adds every other that can run")
                      ->type_name("A,B,...")
                      ->delimiter(',');
  command.add_flag("--joint", arguments.options.joint,
                   "Also measure auto refined on the unlabelled test images");
  command
      .add_option("--scores", arguments.scores,
                  "Measure these scores, a row per --labels row, in place of a method")
      ->type_name("FILE[:NAME]")
      ->needs(unseen)
      ->excludes(methods, repeats);
  add_output(command, "--report", arguments.files.report, "FILE.html",
             "Also save a page with charts");
  add_outputs(command, "--table", arguments.files.tables, "FILE.csv|FILE.tex",
              "Also save the figures as a table; may be repeated");
  add_setting_options(command, arguments.options.training);
  add_data_options(command, arguments.data);
  CLI::Option* model = add_model(command, arguments.model);
  for (const char* option :
       {"--unseen", "--folds", "--groups", "--repeats", "--method", "--scores", "--set",
        "--no-tune", "--word-vectors", "--dataset", "--texts", "--class-features", "--class-gram",
        "--class-embeddings", "--names", "--language"}) {
    model->excludes(command.get_option(option));
  }
}

}  // namespace wac::cli
