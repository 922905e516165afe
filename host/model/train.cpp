#include "host/model/train.h"

#include <filesystem>

#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/descriptions/class_texts.h"
#include "host/images/sampling.h"
#include "host/model/checkpoint_folder.h"
#include "host/model/write.h"

namespace wac {
namespace {

// Precomputed input decides the kernel, and nothing else may claim to be precomputed.
void settle_kernel(Settings& settings, const Settings& given, const char* key, bool is_precomputed,
                   const char* option) {
  if (given.has(key) && (given.text(key) == "precomputed") != is_precomputed) {
    throw InputError("{} is {}, but {} is {}given", key, given.text(key), option,
                     is_precomputed ? "" : "not ");
  }
  if (is_precomputed) settings.set(key, "precomputed");
}

Settings settle_settings(const Method& method, const Settings& given, const Images& images,
                         Descriptions::Kind kind) {
  Settings settings = method.usual.with(given).complete();
  const bool has_image_gram = images.kind() == Images::Kind::kGram;
  settle_kernel(settings, given, "image_kernel", has_image_gram, "--image-gram");
  settle_kernel(settings, given, "class_kernel", kind == Descriptions::Kind::kGram, "--class-gram");
  if (settings.is_auto("class_kernel")) {
    const bool is_standardized =
        kind == Descriptions::Kind::kFeatures && settings.flag("standardize");
    settings.set("class_kernel", is_standardized ? "rbf" : "cosine");
  }
  if (method.is_kernel_method() && settings.text("image_kernel") == "none")
    throw InputError("{} needs an image_kernel", method.name);
  if (has_image_gram && settings.count("pca") > 0)
    throw InputError("pca needs features, not --image-gram");
  return settings;
}

// What is left to tune, without keys that would change nothing.
Grid open_grid(const Method& method, const Settings& given, const Settings& settings,
               Descriptions::Kind kind) {
  Grid grid = method.grid;
  std::erase_if(grid, [&](const auto& entry) {
    const std::string& key = entry.first;
    return given.has(key) || (key == "colour_weight" && kind != Descriptions::Kind::kTexts) ||
           (key == "one_class_share" && !settings.is_auto("one_class_cap"));
  });
  return grid;
}

Job describe_job(const Method& method, const Settings& settings, const Dataset& dataset, Index seen,
                 int ranks) {
  const Index axes = settings.count("pca") * std::ssize(dataset.images.parts());
  Job job{dataset.images.rows(),
          dataset.images.total_cols(),
          axes > 0 ? axes : dataset.images.total_cols(),
          seen,
          std::ssize(dataset.classes.names),
          image_kernel_named(settings.text("image_kernel")),
          settings.text("precision") == "double",
          false,
          method.steps};
  job.steps.qps |= method.steps.transfer && settings.number("lambda2") > 0;
  job.has_linear_qps = job.steps.qps && !method.is_kernel_method();
  if (!settings.is_auto("landmarks")) job.landmarks = settings.count("landmarks");
  job.ranks = ranks;
  return job;
}

std::string digest_of(const SeenClasses& seen) {
  const auto hash = [](const auto& values) {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(*values.data())});
  };
  std::string digest =
      fmt::format("{} {} {} {} {} {}", WAC_VERSION, WAC_INTERFACE_VERSION, hash(seen.labels),
                  hash(seen.views.products), hash(seen.views.squared_lengths),
                  hash(seen.views.colour_products));
  for (const Array& part : seen.images.parts()) digest += fmt::format(" {}", part.digest());
  return digest;
}

// The seen classes and the others. A Gram matrix keeps the seen classes' columns.
std::pair<Descriptions, Descriptions> split_descriptions(Descriptions all,
                                                         const std::vector<Index>& seen) {
  if (all.kind == Descriptions::Kind::kGram) all.values = all.values(Eigen::all, seen).eval();
  const auto is_unseen = [&](Index c) { return !std::ranges::binary_search(seen, c); };
  return {all.select(seen), all.select(indices_where(std::ssize(all.names), is_unseen))};
}

void report_solves(Monitor& monitor, const Diagnostics& diagnostics) {
  for (const auto& [name, summary] : diagnostics.transfers) {
    const std::string line =
        fmt::format("{}: {} ({} steps, F = {:.8g})", name, describe(summary.reason),
                    summary.steps(), summary.objective());
    summary.converged() ? monitor.note(line) : monitor.warn(line);
    if (summary.sampling > 1) {
      monitor.warn(
          fmt::format("{}: memory held as few as 1 in {} of the different-class pairs near "
                      "violation, so F is an estimate",
                      name, summary.sampling));
    }
  }
  const auto unsolved = std::ranges::count_if(
      diagnostics.svms, [](const QpOutcome& o) { return o.status != QpStatus::kSolved; });
  if (unsolved > 0)
    monitor.warn(fmt::format("{} of the seen classes' SVMs did not converge; try a lower svm_cost",
                             unsolved));
}

void report_tuning(Monitor& monitor, const Model& model) {
  if (!model.tuning.chosen.values().empty())
    monitor.note("Tuned on the seen classes: " + model.tuning.chosen.describe());
  const Index classes =
      model.written_count() >= 2 ? model.written_count() : std::ssize(model.tuning.accuracy.sums);
  if (const auto accuracy = model.tuning.accuracy.among(classes)) {
    monitor.note(
        fmt::format("Expect about {:.0f}% top-1 accuracy among {} new classes (chance is {:.2g}%), "
                    "and less for kinds unlike the seen ones",
                    100 * *accuracy, classes, 100.0 / classes));
  }
}

}  // namespace

Model train(const Context& context, const Dataset& dataset, const TrainOptions& options) {
  const Method& method = method_named(options.method);
  Monitor& monitor = context.place.monitor;
  const std::vector<Index> seen_classes = dataset.classes_with_images();
  if (seen_classes.size() < 2)
    throw InputError("training needs images of at least 2 classes, but has {}",
                     seen_classes.size());

  Model model{.method = &method,
              .device = context.place.backend.describe().id,
              .seen_count = std::ssize(seen_classes)};
  Settings given = options.settings;
  Descriptions classes = dataset.classes;
  if (const std::string path(given.text("word_vectors")); !path.empty()) {
    if (classes.kind == Descriptions::Kind::kTexts) classes = embed_words(classes, path, monitor);
    given.set("word_vectors", std::filesystem::absolute(path).string());
    model.word_vector_bytes = std::filesystem::file_size(path);
  }
  model.settings = settle_settings(method, given, dataset.images, classes.kind);
  const Grid grid = options.tune ? open_grid(method, given, model.settings, classes.kind) : Grid();
  const Job job =
      describe_job(method, model.settings, dataset, model.seen_count, context.place.ranks.count());
  const MemoryPlan plan = plan_training(job, context.budget(dataset.images));

  const auto [seen_descriptions, new_descriptions] =
      split_descriptions(std::move(classes), seen_classes);
  model.classes = seen_descriptions.names;
  model.descriptions = ClassEncoder::fit(seen_descriptions, model.settings);
  const EncodedClasses new_classes = model.descriptions.encode(new_descriptions, model.settings);
  const SeenClasses seen{dataset.images, images_of(seen_classes, dataset.labels).labels,
                         model.descriptions.views(model.descriptions.seen)};
  monitor.note(fmt::format("Training {} on {} images of {} classes, on {}, with {}", method.name,
                           job.images, model.seen_count, model.device, plan.description));

  // The identity follows model.settings, so the final solve's covers what tuning chose.
  std::optional<std::string> digest;
  CheckpointFolder checkpoint(context.place, options.checkpoint_folder, [&] {
    if (!digest) digest = digest_of(seen);
    return fmt::format("{} {} {} {} {} {}", *digest, method.name, model.settings.describe(),
                       given.describe(), context.seed, plan.basis_size);
  });
  const Context resumable{{context.place.backend, monitor, context.place.ranks, checkpoint},
                          context.memory,
                          context.seed,
                          context.held_bytes};
  if (!method.validates_itself)
    model.tuning = tune(resumable, method, model.settings, grid, seen, job, options.sharing);
  model.settings = model.settings.with(model.tuning.chosen);

  const auto images = make_image_space(resumable, seen.images, seen.labels, model.settings, plan);
  Lesson lesson{resumable.place, *images, seen.views, grid, context.seed};
  Fit fit = method.fit(lesson, model.settings);
  if (method.validates_itself) model.tuning = fit.tuning;
  model.settings = model.settings.with(model.tuning.chosen);
  model.images = images->map();
  if (!model.keeps_basis()) model.images.basis = {};
  for (auto& [name, values] : fit.learnt) model.learnt[name] = model.as_stored(std::move(values));
  model.classifiers = model.as_stored(std::move(fit.seen_classifiers));
  model.transfers = lesson.diagnostics.transfers;
  report_solves(monitor, lesson.diagnostics);

  add_classifiers(lesson, model, new_descriptions.names, new_classes);
  report_tuning(monitor, model);
  return model;
}

}  // namespace wac
