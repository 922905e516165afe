#include "host/evaluation/evaluate.h"

#include "host/commands/evaluation_sources.h"
#include "host/core/error.h"
#include "host/evaluation/evaluation_json.h"
#include "host/evaluation/evaluation_report.h"
#include "host/io/atomic_file.h"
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
  std::string report;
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
    return evaluate_scores(load_scores(context, arguments.scores, arguments.data.images.labels,
                                       arguments.data.classes.names),
                           read_names(arguments.split.unseen), arguments.split.unseen);
  }
  std::ranges::for_each(arguments.options.methods,
                        method_named);  // before the data, which may take long to read
  ListedData data = list_data(context, arguments.data);
  if (!data.listed.waiting_root.empty()) {
    ListedData unread = data;
    unread.dataset.images = {};
    check_evaluation(context, data.dataset,
                     load_protocol(unread, arguments.split, context.run.seed), arguments.options);
    encode_photos(data, context.monitor);
  }
  return evaluate(context, data.dataset, load_protocol(data, arguments.split, context.run.seed),
                  arguments.options);
}

void run_evaluate(Common& common, const EvaluateArguments& arguments) {
  const Runtime runtime(common.runtime, common.monitor);
  const Evaluation evaluation = evaluate_as_asked(runtime.context(), arguments);
  common.monitor.clear_progress();
  common.json ? print_json(evaluation_json(evaluation)) : print_text(evaluation_table(evaluation));
  if (!arguments.report.empty())
    write_file_atomically(arguments.report, evaluation_page(evaluation));
}

}  // namespace

void add_evaluate(CLI::App& app, Common& common) {
  auto [command, arguments] = add_command(
      app, "evaluate", "Measure methods on classes that they have not seen, or a saved model",
      common, run_evaluate);
  SplitSource& split = arguments.split;
  auto* unseen = command.add_option("--unseen", split.unseen, "The unseen classes of one split")
                     ->type_name("FILE");
  command.add_option("--seen", split.seen, "Its seen classes; the default is all others")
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
  auto* methods = command.add_option("--method", arguments.options.methods, "The default is auto")
                      ->type_name("A,B,...")
                      ->delimiter(',');
  command.add_flag("--joint", arguments.options.joint,
                   "Also measure auto refined on the unlabelled test images");
  command
      .add_option("--scores", arguments.scores,
                  "Measure these scores, a row per --labels row, in place of a method")
      ->type_name("FILE[:NAME]")
      ->needs(unseen)
      ->excludes(methods);
  add_output(command, "--report", arguments.report, "FILE.html", "Also save a page with charts");
  add_setting_options(command, arguments.options.training);
  add_data_options(command, arguments.data);
  CLI::Option* model = add_model(command, arguments.model);
  for (const char* option :
       {"--unseen", "--folds", "--groups", "--method", "--scores", "--set", "--no-tune",
        "--word-vectors", "--dataset", "--texts", "--class-features", "--class-gram"}) {
    model->excludes(command.get_option(option));
  }
}

}  // namespace wac::cli
