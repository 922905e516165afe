#include "host/model/train.h"

#include <filesystem>

#include "host/images/fit_map.h"
#include "host/images/sampling.h"
#include "host/io/names.h"
#include "host/methods/matching.h"
#include "host/methods/refitting_rehearsal.h"
#include "host/model/cautions.h"
#include "host/model/checkpoint_folder.h"
#include "host/model/derive.h"
#include "host/model/rehearse.h"

namespace wac {
namespace {

// Precomputed input decides the kernel, and nothing else may claim to be precomputed.
void settle_kernel(Settings& given, const std::string& key, bool is_precomputed,
                   const char* option) {
  const auto chosen = given.values().find(key);
  if (chosen != given.values().end() && (chosen->second == "precomputed") != is_precomputed) {
    throw InputError("{} is {}, but {} is {}given", key, chosen->second, option,
                     is_precomputed ? "" : "not ");
  }
  if (is_precomputed) given.set(key, "precomputed");
}

Options settle_options(const Method& method, Settings given, const Dataset& dataset) {
  const bool has_image_gram = dataset.images.kind() == Images::Kind::kGram;
  settle_kernel(given, "image_kernel", has_image_gram, "--image-gram");
  settle_kernel(given, "class_kernel",
                dataset.classes.descriptions.front().vectors.contains(kGramRow), "--class-gram");
  Options options = Options().with(method.usual.with(given));
  if (std::string& path = options.descriptions.word_vectors; !path.empty())
    path = std::filesystem::absolute(path).string();

  if (method.is_kernel_method() && options.images.kernel == ImageKernel::kNone)
    throw InputError("{} needs an image_kernel", method.name);
  if (has_image_gram && options.images.pca > 0)
    throw InputError("pca needs features, not --image-gram");
  for (const Array& part : dataset.images.parts()) require_room_for_pca(options.images.pca, part);
  if (options.hinge.lower <= options.hinge.upper)
    throw InputError("same_class_score must be above other_class_score");
  return options;
}

// Labels that find no description while descriptions find no photos may well be misspelt.
void review_undescribed(Monitor& monitor, const Model& model, const std::string& source) {
  std::vector<std::string> described;
  std::vector<std::string> lacking;
  for (const ClassRecord& record : model.classes)
    (record.description.given().empty() ? lacking : described).push_back(record.name);
  if (model.text_encoders.paired) {
    if (!lacking.empty() && !described.empty())
      monitor.warn(fmt::format("{} has no description of {}, beyond the name", source,
                               quoted_list(lacking)));
    return;
  }
  if (lacking.empty() || (described.empty() && model.method->is_editable())) return;
  if (described.empty())
    throw InputError("{} needs a description of each class", model.method->name);
  const bool can_write = model.seen_count() - std::ssize(lacking) >= 2;
  if (!model.method->is_editable() || (!can_write && !model.unseen().empty()))
    NameIndex(described).require_all(lacking, source + " has no description of the class");
  monitor.warn(fmt::format("{} has no description of {}, which will rest on photos alone", source,
                           quoted_list(lacking)));
}

// It takes aligned vectors, and then needs no photos.
void settle_matching(Model& model, Index width) {
  bool& matches = model.options.descriptions.matches;
  if (matches && !model.method->is_editable()) throw InputError("matching needs the method auto");
  matches &= width > 0;
  if (model.seen_count() < model.least_seen_count()) {
    throw InputError(
        "training needs images of at least 2 classes, but has {} class{}", model.seen_count(),
        model.seen_count() > 0
            ? ""
            : "es; with none, auto needs an encoder with a text side or class embeddings");
  }
  if (model.size() < 2) throw InputError("a model needs at least 2 classes");
  if (model.images.parts.empty()) model.images.parts = {{.input_cols = width, .normalize = true}};
  // Before any photo is encoded.
  if (matches) Matching::check(model.images, model.options.images, width);
}

// A model with its records, but for their photos, and with its description encoder.
struct Beginning {
  Model model;
  Labels labels;  // of the images, as the model's classes
  EncodedClasses unseen;
};

Beginning begin_model(Monitor& monitor, const Dataset& dataset, const TrainOptions& options) {
  const Method& method = method_named(options.method);
  const std::vector<Index> seen = dataset.classes_with_images();
  Model model{.method = &method,
              .options = settle_options(method, options.settings, dataset),
              .fixed = options.settings,
              .tunes = options.tune,
              .attribute_headings = dataset.classes.columns};
  model.images.kernel = model.options.images.kernel;
  for (const Array& part : dataset.images.parts()) model.images.parts.push_back({part.cols()});

  std::vector<Index> order = seen;
  for (Index c = 0; c < dataset.classes.size(); ++c) {
    if (!std::ranges::binary_search(seen, c) &&
        (dataset.classes.encoders.paired || !dataset.classes.descriptions[c].empty()))
      order.push_back(c);
  }
  DescribedClasses classes = dataset.classes.select(order);
  keep_gram_columns(classes, seen);
  model.descriptions.prepare(classes, model.options.descriptions, monitor);
  for (Index c = 0; c < classes.size(); ++c) {
    model.classes.push_back({.name = classes.names[c],
                             .description = classes.descriptions[c],
                             .photos = {.count = c < std::ssize(seen) ? 1 : 0}});
  }
  model.text_encoders = classes.encoders;
  settle_matching(model, AlignedVectors::of(classes).width());
  review_undescribed(monitor, model, classes.source);

  model.descriptions = ClassEncoder::fit(classes.select(model.seen()), model.options.descriptions);
  EncodedClasses unseen =
      model.descriptions.encode(classes.select(model.unseen()), model.options.descriptions);
  return {std::move(model), images_of(seen, dataset.labels).labels, std::move(unseen)};
}

void review_columns(Monitor& monitor, const Model& model, const Dataset& dataset,
                    const Labels& labels) {
  for (const FittedKind& fitted : model.descriptions.kinds) {
    if (fitted.kind->name == kAttributes)
      warn_of_swamping_column(monitor, Matrix(fitted.seen), dataset.classes.source,
                              model.attribute_headings);
  }
  if (dataset.images.kind() == Images::Kind::kGram) return;
  const Images sample = dataset.images.select(sample_rows(labels, 256, model.seed));
  for (const Array& part : sample.parts())
    warn_of_swamping_column(monitor, part.load(), part.name(), part.column_names());
}

Job describe_job(const Model& model, const Images& images, int ranks) {
  const Method& method = *model.method;
  const ImageOptions& options = model.options.images;
  const Index axes = options.pca * std::ssize(images.parts());
  HeavySteps steps = method.steps;
  steps.qps |= steps.transfer && model.options.hinge.lambda2 > 0;
  Job job{.images = images.rows(),
          .input_cols = images.total_cols(),
          .prepared_cols = axes > 0 ? axes : images.total_cols(),
          .seen_classes = model.seen_count(),
          .all_classes = model.size(),
          .kernel = options.kernel,
          .is_double = options.is_double(),
          .has_linear_qps = steps.qps && !method.is_kernel_method(),
          .steps = steps,
          .landmarks = options.landmarks,
          .ranks = ranks};
  if (method.is_editable())
    job.scatter_block = scatter_block(job.usual_cols(), model.options.class_means.block);
  return job;
}

// An editable method sees each shot once, and then needs the photos no more.
void train_from_moments(const Context& context, Beginning& start, const Images& images,
                        const Shots& shots, MemoryPlan plan) {
  Model& model = start.model;
  const std::vector<Index> leaders = shots.leaders();
  plan.basis_size = std::min(plan.basis_size, std::ssize(leaders));
  auto space = ImageSpace::fit(
      context, std::ssize(leaders) < images.rows() ? images.select(leaders) : images,
      pick(start.labels, leaders), model.options.images, plan);
  model.images = space->map();
  add_moments(model, *space);
  space.reset();
  derive_from_records(context, model, start.unseen, Rehearse::kYes);
}

// Shows the many small solves of a rehearsal as one task.
class RehearsalMonitor final : public Monitor {
 public:
  explicit RehearsalMonitor(Monitor& outer) : outer_(outer) {}
  void progress(std::string_view task, double done, double total) override {
    if (task == "Tuning" || task == "Calibrating") last_ = std::tuple(task, done, total);
    std::apply([&](auto... last) { outer_.progress(last...); }, last_);
  }

 private:
  Monitor& outer_;
  std::tuple<std::string, double, double> last_{"Tuning", 0, 0};
};

void train_from_images(const Context& plain, Beginning& start, const SeenClasses& seen,
                       const Job& job, const MemoryPlan& plan, const std::string& checkpoints) {
  Model& model = start.model;
  // It follows the model's options, so the final solve's covers what tuning chose.
  std::string digest;
  const auto identity = [&] {
    for (const Array& part : digest.empty() ? seen.images.parts() : std::vector<Array>())
      digest += fmt::format("{} ", part.digest());
    return fmt::format("{}{} {} {} {} {} {} {} {} {}", digest, WAC_VERSION, WAC_INTERFACE_VERSION,
                       hash_of_values(seen.labels), seen.views.digest(), model.method->name,
                       model.options.settings().describe(), model.fixed.describe(), model.seed,
                       plan.basis_size);
  };
  CheckpointFolder checkpoint(plain, checkpoints, identity);

  RehearsalMonitor monitor(plain.monitor);
  const Exemplars exemplars = exemplars_of(model);
  const std::vector<Survey> surveys =
      rehearse({plain.backend, monitor, plain.ranks, checkpoint, plain.run},
               *rehearse_by_refitting(plain.alone(monitor), *model.method, model.options, seen,
                                      exemplars, job),
               model, seen.views, exemplars);

  const Context context{plain.backend, plain.monitor, plain.ranks, checkpoint, plain.run};
  const auto space = ImageSpace::fit(context, seen.images, seen.labels, model.options.images, plan);
  model.images = space->map();
  TrainingSet set{context, *space, seen.views, model.shots()};
  fit_classifiers(set, model, start.unseen);
  calibrate(set, model, exemplars, surveys);

  if (!model.keeps_basis()) model.images.basis = {};
  for (ClassRecord& record : model.classes) {
    record.photos.look = {};
    record.photos.exemplars = {};
  }
}

void learn_from_photos(const Context& context, Beginning& start, const Dataset& dataset,
                       const std::string& checkpoints) {
  Monitor& monitor = context.monitor;
  Model& model = start.model;
  const Images& images = dataset.images;
  const Job job = describe_job(model, images, context.ranks.count());
  const MemoryPlan plan = plan_training(job, Budget::find(context, images));
  monitor.note(fmt::format("Training {} on {} images of {} classes, on {}, with {}",
                           model.method->name, job.images, job.seen_classes, model.device,
                           plan.description));

  Shots shots = Shots::find(images, start.labels, job.seen_classes, model.options.images, monitor);
  model.copy_radius = shots.copy_radius;
  for (const Index c : model.seen()) model.classes[c].photos = std::move(shots.classes[c]);
  if (const double copies = job.images - model.shots().sum(); copies > 0)
    monitor.note(fmt::format("{} of the images are copies or near-copies of others", copies));
  review_columns(monitor, model, dataset, start.labels);

  if (model.method->is_editable()) {
    train_from_moments(context, start, images, shots, plan);
  } else {
    const SeenClasses seen{images, start.labels, shots, model.seen_views()};
    train_from_images(context, start, seen, job, plan, checkpoints);
  }
}

}  // namespace

void check_training(const Context& context, const Dataset& dataset, const TrainOptions& options) {
  const Model model = begin_model(context.monitor, dataset, options).model;
  plan_training(describe_job(model, dataset.images, context.ranks.count()),
                Budget::find(context, dataset.images));
}

Model train(const Context& given, const Dataset& dataset, const TrainOptions& options) {
  Monitor& monitor = given.monitor;
  Beginning start = begin_model(monitor, dataset, options);
  Model& model = start.model;
  const Context context = given.for_work(describe_job(model, dataset.images, 1).operations());
  model.seed = context.run.seed;
  model.device = context.backend.describe().id;

  if (model.seen_count() > 0) {
    learn_from_photos(context, start, dataset, options.checkpoint_folder);
  } else {
    model.images.is_double = model.options.images.is_double();
    const Index cols = model.images.cols() - 1;
    model.scatter.setZero(cols, scatter_block(cols, model.options.class_means.block));
    derive_from_records(context, model, start.unseen, Rehearse::kYes);
  }

  if (!model.tuned.values().empty())
    monitor.note("Tuned on the seen classes: " + model.tuned.describe());
  review_descriptions(monitor, model, index_range(0, model.size()));
  warn_of_lookalike_names(monitor, model, model.unseen());
  report_written(monitor, model, model.unseen());
  return std::move(model);
}

}  // namespace wac
