#include "host/evaluation/evaluate.h"

#include <fmt/format.h>

#include <chrono>
#include <set>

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
  predictor.answer(images, question, {.all_scores = true},
                   [&](Answers& tile) { tally.add(tile.scores, &labels[tile.first]); });
  return tally.finish();
}

Measurement measure_inductively(Predictor& predictor, const Images& images, const Labels& labels) {
  const std::vector<Index> all = classes_among(predictor.model(), "all");
  Measurement measurement = measure(predictor, images, labels, {all});
  const Measurement raw = measure(predictor, images, labels, {.among = all, .is_raw = true});
  const auto take = [](Metrics& into, const Metrics& from) {
    into.raw_auc = from.auc;
    into.raw_recall = from.recall;
    into.raw_harmonic_mean = from.harmonic_mean;
  };
  take(measurement.metrics, raw.metrics);
  for (const Index c : all) take(measurement.pulls[c], raw.pulls[c]);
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
  for (const auto figure : {&Metrics::mau, &Metrics::per_image}) {
    measurement.metrics.*figure = alone.metrics.*figure;
    for (const Index c : model.unseen())
      measurement.pulls[c].*figure = alone.pulls[c - seen].*figure;
  }
  for (std::size_t u = 0; u < alone.classes.size(); ++u) {
    UnseenClassResult& own = measurement.classes[u];
    own.accuracy = alone.classes[u].accuracy;
    own.taken_for.clear();
    for (const auto& [column, count] : alone.classes[u].taken_for)
      own.taken_for[seen + column] = count;
  }
  return measurement;
}

Dataset training_part(const Dataset& dataset, const Split& split) {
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

bool can_be_joint(const std::string& method) {
  return method_named(method).place_for_joint != nullptr;
}

bool is_named(const EvaluateOptions& options, const std::string& method) {
  return std::ranges::count(options.methods, method) > 0;
}

std::vector<std::string> methods_of(const EvaluateOptions& options) {
  std::vector<std::string> methods;
  for (const std::string& name : options.methods) {
    if (name != "all") {
      methods.push_back(name);
      continue;
    }
    for (const Method& method : all_methods()) {
      if (!is_named(options, std::string(method.name))) methods.emplace_back(method.name);
    }
  }
  return methods;
}

// Calls work(training) for each method. Returns those that "all" brought in and that refused the
// input, unless none is left.
template <class Work>
std::vector<SkippedMethod> for_each_method(const EvaluateOptions& options, Work work) {
  const std::vector<std::string> methods = methods_of(options);
  std::vector<SkippedMethod> skipped;
  for (TrainOptions training = options.training; const std::string& method : methods) {
    training.method = method;
    try {
      work(training);
    } catch (const InputError& error) {
      if (is_named(options, method)) throw;
      skipped.push_back({method, error.what()});
    }
  }
  if (skipped.size() == methods.size()) throw InputError("{}", skipped.front().reason);
  return skipped;
}

void check_protocols(const Dataset& dataset, const std::vector<Protocol>& protocols) {
  if (protocols.empty()) throw InputError("there is no split to evaluate on");
  std::set<std::string> names;
  for (const Protocol& protocol : protocols) {
    if (!names.insert(protocol.name).second)
      throw InputError("the split {} is given twice", protocol.name);
    for (const Split& split : protocol.splits) require_zero_shot(dataset, split);
  }
}

// Such as ", repeat 2, fold 3", as far as it tells the runs apart.
std::string place_of_run(const Protocol& protocol, Index run) {
  const Index repeats = protocol.splits.back().repeat + 1;
  const Index folds = std::ssize(protocol.splits) / repeats;
  return (repeats > 1 ? fmt::format(", repeat {}", run / folds + 1) : "") +
         (folds > 1 ? fmt::format(", fold {}", run % folds + 1) : "");
}

// The inductive result, and with `joint` the transductive one.
std::vector<MethodResult> run_method(const Context& context, const Dataset& dataset,
                                     const Protocol& protocol, const TrainOptions& training,
                                     bool joint, const std::string& title) {
  std::vector<MethodResult> results{{training.method}};
  if (joint) results.push_back({training.method, true});
  for (const Split& split : protocol.splits) {
    const std::string name = title + place_of_run(protocol, std::ssize(results.front().runs));
    RunMonitor monitor(context.monitor, name);
    Context own = context.alone(monitor);
    own.run.held_bytes += dataset.bytes();
    own.run.seed += split.repeat;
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
    Predictor predictor(own.for_work(scoring_work(model, images.rows())), model);
    for (MethodResult& result : results) {
      result.runs.push_back(
          {result.is_transductive ? measure_jointly(predictor, images, labels)
                                  : measure_inductively(predictor, images, labels),
           model.names(), model.tuned, model.transfers, seconds.count(), split.repeat});
    }
    context.monitor.note(
        fmt::format("{}: trained in {:.1f} s {}", name, seconds.count(), model.tuned.describe()));
  }
  return results;
}

// Of the methods that ran on every split; empty if none did.
std::optional<Comparison> mean_of(const std::vector<Comparison>& comparisons) {
  Comparison mean{.split = fmt::format("mean of {} splits", comparisons.size()), .is_mean = true};
  std::vector<std::string> names;
  for (const Comparison& comparison : comparisons) {
    names.push_back(comparison.split);
    for (const auto& [method, reason] : comparison.skipped) {
      if (std::ranges::count(mean.skipped, method, &SkippedMethod::method) == 0)
        mean.skipped.push_back({method, fmt::format("on {}, {}", comparison.split, reason)});
    }
  }
  mean.protocol = fmt::format("all of the runs on {}", fmt::join(names, ", "));
  for (const Comparison& comparison : comparisons) {
    for (std::size_t row = 0; const MethodResult& result : comparison.results) {
      if (std::ranges::count(mean.skipped, result.method, &SkippedMethod::method) > 0) continue;
      if (row == mean.results.size())
        mean.results.push_back({result.method, result.is_transductive});
      std::ranges::copy(result.runs, std::back_inserter(mean.results[row++].runs));
    }
  }
  return mean.results.empty() ? std::nullopt : std::optional(std::move(mean));
}

}  // namespace

void check_methods(const EvaluateOptions& options) {
  if (options.methods.empty()) throw InputError("there is no method to evaluate");
  if (std::ranges::count_if(methods_of(options), can_be_joint) == 0 && options.joint)
    throw InputError("--joint needs the method auto");
}

void check_evaluation(const Context& context, const Dataset& dataset,
                      const std::vector<Protocol>& protocols, const EvaluateOptions& options) {
  check_methods(options);
  check_protocols(dataset, protocols);
  for (const Protocol& protocol : protocols) {
    for_each_method(options, [&](const TrainOptions& training) {
      check_training(context, training_part(dataset, protocol.splits.front()), training);
    });
  }
}

Evaluation evaluate(const Context& context, Dataset dataset, const std::vector<Protocol>& protocols,
                    const EvaluateOptions& options) {
  check_methods(options);
  check_protocols(dataset, protocols);
  Evaluation evaluation{.provenance = {context.run.seed}};
  Provenance& provenance = evaluation.provenance;
  provenance.add(dataset);

  // Once, for all runs.
  for (const std::string& name : methods_of(options)) {
    const Settings settings = method_named(name).usual.with(options.training.settings);
    ClassEncoder().prepare(dataset.classes, Options().with(settings).descriptions, context.monitor);
  }

  provenance.add("prepared descriptions", dataset.classes.descriptions);
  for (const Protocol& protocol : protocols) {
    provenance.add(protocol);
    Comparison& comparison = evaluation.comparisons.emplace_back(Comparison{
        protocol.name,
        fmt::format("{}; {}", protocol.description,
                    options.training.tune ? "tuned on the seen classes' training images alone"
                                          : "not tuned")});
    const std::string place = protocols.size() > 1 ? ", " + protocol.name : "";
    comparison.skipped = for_each_method(options, [&](const TrainOptions& training) {
      std::ranges::move(
          run_method(context, dataset, protocol, training,
                     options.joint && can_be_joint(training.method), training.method + place),
          std::back_inserter(comparison.results));
    });
    for (const auto& [method, reason] : comparison.skipped)
      context.monitor.warn(fmt::format("{}{}: not run: {}", method, place, reason));
  }
  if (protocols.size() == 1) return evaluation;
  if (auto mean = mean_of(evaluation.comparisons))
    evaluation.comparisons.push_back(std::move(*mean));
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
  Predictor predictor(context.for_work(scoring_work(model, all.rows())), model);
  Comparison comparison{
      "saved model", fmt::format("a saved model on {} images of {}", rows.size() + unlisted.size(),
                                 photos.label_source)};
  const auto add_result = [&](bool is_transductive, Measurement measurement) {
    comparison.results.push_back(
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

  Provenance provenance{model.seed};
  provenance.add(photos.images);
  provenance.add("labels", photos.labels);
  provenance.add("classifiers", Array::own(model.classifiers, "classifiers"));
  return {{std::move(comparison)}, std::move(provenance)};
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
  Comparison comparison{"given scores",
                        fmt::format("given scores, with the unseen classes of {}", unseen_source)};
  comparison.results.push_back({source, false, {{tally.finish(), classes}}});

  Provenance provenance;
  provenance.add("scores", given.scores);
  provenance.add("classes", given.classes);
  provenance.add("labels", given.labels);
  provenance.add("unseen classes", unseen);
  return {{std::move(comparison)}, std::move(provenance)};
}

}  // namespace wac
