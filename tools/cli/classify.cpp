#include "host/commands/contact_sheet.h"
#include "host/commands/embedding_file.h"
#include "host/commands/sorted_folders.h"
#include "host/commands/summary.h"
#include "host/io/atomic_file.h"
#include "host/io/npz.h"
#include "host/model/model_file.h"
#include "tools/cli/commands.h"
#include "tools/cli/verdict_printer.h"

namespace wac::cli {
namespace {

// That an unsure image and the contact sheet show, at least.
constexpr Index kCandidatesShown = 3;

struct ClassifyArguments {
  std::string model;
  ImageSource images;
  std::string among = "all";
  std::string priors = "batch";
  Question question;
  Index top = 1;
  double min_confidence = 0;
  std::string groups;
  std::string scores;
  std::string summary;
  std::string sheet;
  std::string sort_into;
};

Question question_of(const Context& context, const Model& model,
                     const ClassifyArguments& arguments) {
  Question question = arguments.question;
  question.among = load_among(model, arguments.among, context.monitor);
  question.priors = load_priors(context, model, question.among, arguments.priors);
  for (const auto& [is_given, option] :
       {std::pair{arguments.min_confidence > 0, "--min-confidence"},
        {arguments.priors != "batch", "--priors"},
        {!arguments.groups.empty(), "--groups"},
        {!arguments.summary.empty(), "--summary"}}) {
    if (is_given) require_probabilities(model, question, option);
  }
  check_question(model, question);
  return question;
}

ListedImages load_photos(const Context& context, const Model& model,
                         const ClassifyArguments& arguments) {
  ListedImages images = list_images(context, arguments.images, {model.encoder, arguments.model});
  model.images.aligned(images.images);
  if (images.paths().empty() && !(arguments.sheet.empty() && arguments.sort_into.empty())) {
    throw InputError("{} needs --photos, or a file made by `wac embed`",
                     arguments.sheet.empty() ? "--sort-into" : "--sheet");
  }
  if (!arguments.sort_into.empty())
    check_sorting(arguments.sort_into, arguments.images.photos, images.paths());
  encode_photos(images, context.monitor);
  return images;
}

void run_classify(Common& common, const ClassifyArguments& arguments) {
  const Runtime runtime(common.runtime, common.monitor);
  const Context& context = runtime.context();
  const Model model = load_model(
      arguments.model, arguments.question.is_joint ? Parts::kAll : Parts::kForClassifying);
  const Question question = question_of(context, model, arguments);
  Legend legend(model, question);
  if (!arguments.groups.empty())
    legend.set_groups(read_groups(arguments.groups), arguments.groups, common.monitor);
  const ListedImages images = load_photos(context, model, arguments);

  std::optional<NpzWriter> scores_file;
  if (!arguments.scores.empty()) {
    scores_file.emplace(arguments.scores).add("classes", legend.classes);
    add_paths(*scores_file, images);
    scores_file->begin_rows("scores", images.images.rows(), std::ssize(legend.classes));
  }
  VerdictPrinter printer(legend, images, arguments.top, common.json);
  Summary summary(legend);
  const bool shows_candidates = arguments.min_confidence > 0 || !arguments.sheet.empty();
  std::vector<Verdict> kept;
  Predictor predictor(
      context.for_work(scoring_work(model, images.images.rows(), question.is_joint)), model);
  const Wanted wanted{scores_file || !arguments.summary.empty() || !legend.groups.empty(),
                      std::max(arguments.top, shows_candidates ? kCandidatesShown : 1)};
  const Shares shares = predictor.answer(images.images, question, wanted, [&](Answers& answers) {
    const std::vector<Verdict> verdicts = judge(answers, legend, arguments.min_confidence);
    common.monitor.clear_progress();
    printer.print(verdicts);
    if (scores_file) scores_file->add_rows(view_of(answers.scores));
    if (!arguments.summary.empty()) summary.add(answers.scores, verdicts);
    if (!arguments.sheet.empty() || !arguments.sort_into.empty())
      kept.insert(kept.end(), verdicts.begin(), verdicts.end());
  });
  printer.finish();
  common.monitor.note(
      legend.has_probabilities
          ? describe_shares(shares, question)
          : "These are raw scores, under which an unseen class seldom beats a seen one");

  if (scores_file) scores_file->commit();
  if (!arguments.summary.empty()) {
    const Candidates candidates = candidates_for(model, question);
    write_file_atomically(arguments.summary,
                          summary.csv(candidates.class_priors(shares, question.is_closed)));
  }
  if (!arguments.sheet.empty())
    save_contact_sheet(arguments.sheet, images, legend, kept, common.monitor);
  if (!arguments.sort_into.empty()) sort_into(arguments.sort_into, images.paths(), legend, kept);
}

}  // namespace

void add_classify(CLI::App& app, Common& common) {
  auto [command, arguments] =
      add_command(app, "classify", "Print the likeliest classes of images", common, run_classify);
  add_model(command, arguments.model)->required();
  add_question_options(command, arguments.among, arguments.question);
  command
      .add_option("--priors", arguments.priors,
                  "batch (the default), equal, or a table of class and relative abundance")
      ->type_name("PRIORS");
  command.add_flag("--joint", arguments.question.is_joint,
                   "First refine the unseen classifiers on all of these images (transductive)");
  command.add_option("--top", arguments.top, "Classes to print per image")
      ->type_name("K")
      ->check(CLI::PositiveNumber.description(""));
  command
      .add_option("--min-confidence", arguments.min_confidence,
                  "Print \"unsure\" where the best probability is lower")
      ->type_name("P")
      ->check(CLI::Range(0.0, 1.0).description(""));
  command
      .add_option("--groups", arguments.groups,
                  "A table of class and group, such as genus, to sum by")
      ->type_name("FILE");
  add_output(command, "--scores", arguments.scores, "FILE.npz", "Also save every score");
  add_output(command, "--summary", arguments.summary, "FILE.csv",
             "Also save counts per class, with intervals");
  add_output(command, "--sheet", arguments.sheet, "FILE.html",
             "Also save a contact sheet of the photos");
  command
      .add_option("--sort-into", arguments.sort_into,
                  "Also link the photos into a folder per class")
      ->type_name("DIR");
  add_image_options(command, arguments.images);
}

}  // namespace wac::cli
