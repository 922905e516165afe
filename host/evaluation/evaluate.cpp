#include "host/evaluation/evaluate.h"

#include <chrono>
#include <numeric>

#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/descriptions/class_texts.h"
#include "host/images/sampling.h"
#include "host/io/names.h"
#include "host/model/score.h"

namespace wac {
namespace {

// Passes on progress and the solvers' trouble, under the run's name, without the notes of each
// training.
class RunMonitor final : public Monitor {
 public:
  RunMonitor(Monitor& outer, std::string run) : outer_(outer), run_(std::move(run)) {}
  void warn(std::string_view message) override {
    outer_.warn(fmt::format("{}: {}", run_, message));
  }
  void progress(std::string_view task, double done, double total) override {
    outer_.progress(fmt::format("{}: {}", run_, task), done, total);
  }

 private:
  Monitor& outer_;
  std::string run_;
};

Measurement measure(const Context& context, const Model& model, const Dataset& dataset,
                    const Split& split, bool joint) {
  std::vector<Index> rows = split.unseen_test;
  rows.insert(rows.end(), split.seen_test.begin(), split.seen_test.end());
  const NameIndex columns(model.classes);
  Labels labels;
  for (const Index row : rows)
    labels.push_back(
        columns.require(dataset.classes.names[dataset.labels[row]], "the model has no class"));

  const std::vector<Index> all = classes_among(model, "all");
  Tally tally(model.seen_count, std::ssize(all), model.is_calibrated());
  score_images(context, model, dataset.images.select(rows), all, joint,
               [&](Index first, Scores& scores) { tally.add(scores, &labels[first]); });
  Measurement measurement = tally.finish();
  if (!joint) return measurement;

  // Among the unseen classes alone, the batch that refines them is the unseen images alone.
  labels.resize(split.unseen_test.size());
  for (std::int32_t& label : labels) label -= model.seen_count;
  Tally unseen(0, model.written_count(), false);
  unseen.add(score_images(context, model, dataset.images.select(split.unseen_test),
                          classes_among(model, "unseen"), true),
             labels.data());
  const Measurement alone = unseen.finish();
  measurement.metrics.mau = alone.metrics.mau;
  measurement.metrics.per_image = alone.metrics.per_image;
  for (std::size_t u = 0; u < alone.classes.size(); ++u) {
    UnseenClassResult& own = measurement.classes[u];
    own.accuracy = alone.classes[u].accuracy;
    own.taken_for.clear();
    for (const auto& [column, count] : alone.classes[u].taken_for)
      own.taken_for[model.seen_count + column] = count;
  }
  return measurement;
}

}  // namespace

double MethodResult::mean(const MetricInfo& metric) const {
  double total = 0;
  for (const Run& run : runs) total += run.measurement.metrics.*metric.value;
  return total / runs.size();
}

double MethodResult::spread(const MetricInfo& metric) const {
  double squares = 0;
  for (const Run& run : runs)
    squares += std::pow(run.measurement.metrics.*metric.value - mean(metric), 2);
  return runs.size() > 1 ? std::sqrt(squares / (runs.size() - 1)) : NAN;
}

std::string MethodResult::cell(const MetricInfo& metric) const {
  const auto text = [&](double value) {
    return metric.is_percentage ? fmt::format("{:.1f}", 100 * value) : fmt::format("{:.3f}", value);
  };
  if (std::isnan(mean(metric))) return "-";
  return runs.size() > 1 ? fmt::format("{} ± {}", text(mean(metric)), text(spread(metric)))
                         : text(mean(metric));
}

Model train_on_split(const Context& context, const Dataset& dataset, const Split& split,
                     const TrainOptions& options) {
  require_zero_shot(dataset, split);
  std::vector<bool> takes_part(dataset.classes.names.size());
  for (const auto* rows : {&split.training, &split.unseen_test}) {
    for (const Index row : *rows) takes_part[dataset.labels[row]] = true;
  }
  const std::vector<Index> classes =
      indices_where(std::ssize(takes_part), [&](Index c) { return takes_part[c]; });
  Dataset training{dataset.images.select(split.training),
                   images_of(classes, pick(dataset.labels, split.training)).labels,
                   dataset.classes.select(classes)};
  if (training.classes.kind == Descriptions::Kind::kGram)
    training.classes.values = training.classes.values(Eigen::all, classes).eval();
  return train(context, training, options);
}

Evaluation evaluate(const Context& context, Dataset dataset, const Protocol& protocol,
                    const EvaluateOptions& options) {
  const auto is_calibrated = [](const std::string& name) {
    return method_named(name).validates_itself;
  };
  if (std::ranges::count_if(options.methods, is_calibrated) == 0 && options.joint)
    throw InputError("--joint needs the method auto");
  if (const std::string path(options.training.settings.text("word_vectors"));
      !path.empty() && dataset.classes.kind == Descriptions::Kind::kTexts) {
    dataset.classes =
        embed_words(dataset.classes, path, context.place.monitor);  // once, for all runs
  }
  Evaluation evaluation{fmt::format(
      "{}; {}", protocol.description,
      options.training.tune ? "tuned on the seen classes' training images alone" : "not tuned")};
  for (const std::string& method : options.methods) {
    MethodResult inductive{method};
    MethodResult transductive{method, true};
    TrainOptions training = options.training;
    training.method = method;
    for (const Split& split : protocol.splits) {
      const std::string name = protocol.splits.size() == 1
                                   ? method
                                   : fmt::format("{}, fold {}", method, inductive.runs.size() + 1);
      RunMonitor monitor(context.place.monitor, name);
      const Context own{{context.place.backend, monitor},
                        context.memory,
                        context.seed,
                        context.held_bytes + dataset.bytes()};
      const auto start = std::chrono::steady_clock::now();
      const Model model = train_on_split(own, dataset, split, training);
      const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
      const auto run = [&](bool joint) {
        return Run{measure(own, model, dataset, split, joint), model.classes, model.tuning.chosen,
                   model.transfers, seconds.count()};
      };
      inductive.runs.push_back(run(false));
      if (options.joint && model.is_calibrated()) transductive.runs.push_back(run(true));
      context.place.monitor.note(fmt::format("{}: trained in {:.1f} s {}", name, seconds.count(),
                                             model.tuning.chosen.describe()));
    }
    evaluation.results.push_back(std::move(inductive));
    if (!transductive.runs.empty()) evaluation.results.push_back(std::move(transductive));
  }
  return evaluation;
}

Evaluation evaluate_scores(const GivenScores& given, const std::vector<std::string>& unseen,
                           const std::string& unseen_source) {
  const std::string& source = given.scores.name();
  if (given.scores.rows() != std::ssize(given.labels) ||
      given.scores.cols() != std::ssize(given.classes)) {
    throw InputError("{} is {} x {}, but {} has {} labels and there are {} class names", source,
                     given.scores.rows(), given.scores.cols(), given.label_source,
                     given.labels.size(), given.classes.size());
  }
  if (unseen.empty()) throw InputError("{} names no unseen class", unseen_source);
  const NameIndex index(given.classes);
  std::vector<bool> is_unseen(given.classes.size());
  for (const std::string& name : unseen)
    is_unseen[index.require(name, fmt::format("{}: {} has no class", unseen_source, source))] =
        true;

  // Tally wants the seen columns first and the unseen rows first.
  std::vector<Index> columns = index_range(0, given.scores.cols());
  const Index seen = std::stable_partition(columns.begin(), columns.end(),
                                           [&](Index c) { return !is_unseen[c]; }) -
                     columns.begin();
  const std::vector<std::string> classes = pick(given.classes, columns);
  const NameIndex ordered(classes);
  Labels labels;
  for (const std::string& label : given.labels)
    labels.push_back(
        ordered.require(label, fmt::format("{}: {} has no class", given.label_source, source)));
  std::vector<Index> rows = index_range(0, given.scores.rows());
  if (std::stable_partition(rows.begin(), rows.end(),
                            [&](Index row) { return labels[row] >= seen; }) == rows.begin()) {
    throw InputError("{} has no image of an unseen class", given.label_source);
  }
  labels = pick(labels, rows);

  constexpr Index kTileRows = 1024;
  const Array scores = given.scores.select_rows(rows);
  Tally tally(seen, scores.cols(), false);
  for (Index first = 0; first < scores.rows(); first += kTileRows) {
    Scores tile(std::min(kTileRows, scores.rows() - first), scores.cols());
    scores.read(first, view_of(tile));
    tally.add(tile(Eigen::all, columns), &labels[first]);
  }
  return {fmt::format("given scores, with the unseen classes of {}", unseen_source),
          {{source, false, {{tally.finish(), classes}}}}};
}

}  // namespace wac
