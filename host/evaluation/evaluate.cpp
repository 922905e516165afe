#include "host/evaluation/evaluate.h"

#include <chrono>
#include <numeric>

#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/images/sampling.h"
#include "host/io/names.h"
#include "host/model/predict.h"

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

// All images of unseen classes come first.
Measurement measure(Predictor& predictor, const Images& images, const Labels& labels,
                    Question question) {
  const Model& model = predictor.model();
  const bool has_probabilities = model.calibration && !question.is_raw;
  Tally tally(std::ranges::lower_bound(question.among, model.seen_count()) - question.among.begin(),
              std::ssize(question.among), has_probabilities);
  question.priors.kind = Priors::Kind::kEqual;
  question.is_closed = true;
  predictor.answer(images, question,
                   [&](Answers& tile) { tally.add(tile.scores, &labels[tile.first]); });
  return tally.finish();
}

Measurement measure_inductively(Predictor& predictor, const Images& images, const Labels& labels) {
  const std::vector<Index> all = classes_among(predictor.model(), "all");
  Measurement measurement = measure(predictor, images, labels, {all});
  const Measurement raw = measure(predictor, images, labels, {.among = all, .is_raw = true});
  measurement.metrics.raw_auc = raw.metrics.auc;
  measurement.metrics.raw_recall = raw.metrics.recall;
  measurement.metrics.raw_harmonic_mean = raw.metrics.harmonic_mean;
  for (std::size_t u = 0; u < raw.classes.size(); ++u)
    measurement.classes[u].raw_auc = raw.classes[u].auc;
  return measurement;
}

Measurement measure_jointly(Predictor& predictor, const Images& images, Labels labels) {
  const Model& model = predictor.model();
  const Index seen = model.seen_count();
  Measurement measurement =
      measure(predictor, images, labels, {.among = classes_among(model, "all"), .is_joint = true});

  // Among the unseen classes alone, the batch that refines them is the unseen images alone.
  std::erase_if(labels, [&](std::int32_t label) { return label < seen; });
  for (std::int32_t& label : labels) label -= seen;
  const Measurement alone = measure(predictor, images.select(index_range(0, std::ssize(labels))),
                                    labels, {.among = model.unseen(), .is_joint = true});
  measurement.metrics.mau = alone.metrics.mau;
  measurement.metrics.per_image = alone.metrics.per_image;
  for (std::size_t u = 0; u < alone.classes.size(); ++u) {
    UnseenClassResult& own = measurement.classes[u];
    own.accuracy = alone.classes[u].accuracy;
    own.taken_for.clear();
    for (const auto& [column, count] : alone.classes[u].taken_for)
      own.taken_for[seen + column] = count;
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

namespace {

Dataset training_part(const Dataset& dataset, const Split& split) {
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
  keep_gram_columns(training.classes, classes);
  return training;
}

bool can_be_joint(const std::string& method) { return method_named(method).joint_space != nullptr; }

void check_methods(const EvaluateOptions& options) {
  if (std::ranges::count_if(options.methods, can_be_joint) == 0 && options.joint)
    throw InputError("--joint needs the method auto");
}

}  // namespace

void check_evaluation(const Context& context, const Dataset& dataset, const Protocol& protocol,
                      const EvaluateOptions& options) {
  check_methods(options);
  for (const Split& split : protocol.splits) require_zero_shot(dataset, split);
  for (TrainOptions training = options.training; const std::string& method : options.methods) {
    training.method = method;
    check_training(context, training_part(dataset, protocol.splits.front()), training);
  }
}

Evaluation evaluate(const Context& context, Dataset dataset, const Protocol& protocol,
                    const EvaluateOptions& options) {
  check_methods(options);
  // Once, for all runs.
  ClassEncoder().prepare(dataset.classes, Options().with(options.training.settings).descriptions,
                         context.monitor);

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
      RunMonitor monitor(context.monitor, name);
      Context own = context.alone(monitor);
      own.run.held_bytes += dataset.bytes();
      const auto start = std::chrono::steady_clock::now();
      const Model model = train(own, training_part(dataset, split), training);
      const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

      std::vector<Index> rows = split.unseen_test;
      rows.insert(rows.end(), split.seen_test.begin(), split.seen_test.end());
      const NameIndex columns(model.names());
      Labels labels;
      for (const Index row : rows)
        labels.push_back(*columns.find(dataset.classes.names[dataset.labels[row]]));
      const Images images = dataset.images.select(rows);
      Predictor predictor(own, model);
      const auto run = [&](Measurement measurement) {
        return Run{std::move(measurement), model.names(), model.tuned, model.transfers,
                   seconds.count()};
      };
      inductive.runs.push_back(run(measure_inductively(predictor, images, labels)));
      if (options.joint && can_be_joint(method))
        transductive.runs.push_back(run(measure_jointly(predictor, images, labels)));
      context.monitor.note(
          fmt::format("{}: trained in {:.1f} s {}", name, seconds.count(), model.tuned.describe()));
    }
    evaluation.results.push_back(std::move(inductive));
    if (!transductive.runs.empty()) evaluation.results.push_back(std::move(transductive));
  }
  return evaluation;
}

Evaluation evaluate_model(const Context& context, const Model& model, const LabelledImages& photos,
                          bool joint) {
  photos.require_label_for_each();
  const Images all = model.images.aligned(photos.images);
  DescribedClasses classes{.source = "the model", .names = model.names()};
  const std::vector<Index> found = classes.find_or_add(photos.labels, photos.label_source);
  const std::vector<Index> owners = model.owners_of(all);
  const auto rows_between = [&](Index first, Index last) {
    return indices_where(all.rows(), [&](Index row) {
      return owners[row] < 0 && found[row] >= first && found[row] < last;
    });
  };
  std::vector<Index> rows = rows_between(model.seen_count(), model.size());
  const bool has_unseen = !rows.empty();
  std::ranges::copy(rows_between(0, model.seen_count()), std::back_inserter(rows));
  const std::vector<Index> unlisted = rows_between(model.size(), classes.size());

  if (const Index known = all.rows() - std::ssize(rows) - std::ssize(unlisted); known > 0)
    context.monitor.warn(fmt::format("{} of the {} images are training photos, and are left out",
                                     known, all.rows()));
  if (!unlisted.empty()) {
    context.monitor.warn(fmt::format(
        "the model lacks {}, so {} images count as unlisted",
        quoted_list({classes.names.begin() + model.size(), classes.names.end()}), unlisted.size()));
  }
  if (rows.empty())
    throw InputError("{} has no new image of any class of the model", photos.label_source);

  Labels labels;
  for (const Index row : rows) labels.push_back(found[row]);
  Predictor predictor(context, model);
  Evaluation evaluation{fmt::format("a saved model on {} images of {}",
                                    rows.size() + unlisted.size(), photos.label_source)};
  const auto add_result = [&](bool is_transductive, Measurement measurement) {
    evaluation.results.push_back(
        {std::string(model.method->name),
         is_transductive,
         {{std::move(measurement), model.names(), model.tuned, model.transfers}}});
  };
  Measurement inductive = measure_inductively(predictor, all.select(rows), labels);
  if (!unlisted.empty() && model.calibration) {
    const std::vector<Index> best =
        best_classes(predictor, all.select(unlisted),
                     {classes_among(model, "all"), {Priors::Kind::kEqual}}, 0.5);
    inductive.metrics.unlisted = 1.0 * std::ranges::count(best, -1) / best.size();
  }
  add_result(false, std::move(inductive));
  if (joint && has_unseen) add_result(true, measure_jointly(predictor, all.select(rows), labels));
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
