#include "host/commands/sources.h"

#include <utility>

#include "host/commands/image_labels.h"
#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/io/class_features.h"
#include "host/io/keyed_array.h"
#include "host/io/xlsa17.h"

namespace wac {
namespace {

Index load_limit(const Context& context) { return Budget::find(context).host_bytes; }

Encoder choose_encoder(const ImageSource& source, const ModelEncoder& trained, Monitor& monitor) {
  const EncoderRequest request{source.encoder, source.mean, source.std};
  if (!trained.json.empty())
    return relocate_encoder(encoder_from_json(trained.json, "the model"), request,
                            trained.model_path);
  if (source.encoder.empty()) throw InputError("--photos needs --encoder, such as siglip");
  return describe_encoder(request, monitor);
}

void require_features_of(const Encoder& encoder, const Images& images) {
  if (images.kind() == Images::Kind::kGram)
    throw InputError("--encoder does not go with --image-gram");
  if (std::ranges::count(images.parts(), encoder.dimensions, &Array::cols) == 0) {
    const Array& first = images.parts().front();
    throw InputError("{} has {} columns, but {} gives {}", first.name(), first.cols(), encoder.path,
                     encoder.dimensions);
  }
}

TextEncoders choose_text_encoders(const ClassSource& source,
                                  const std::optional<Encoder>& of_photos, Monitor& monitor) {
  return TextEncoders::open(source.uses_text_side ? of_photos : std::nullopt, source.text_encoder,
                            source.prompts, monitor);
}

// Those given, or else the folders' names, or else the `labels` beside the only array.
std::vector<std::string> load_labels(const ImageSource& source, const ClassList& classes,
                                     ListedImages& listed, Monitor& monitor) {
  std::string location = source.labels;
  if (location.empty() && listed.own_labels.empty() && source.features.size() == 1)
    location = sibling_array(source.features.front(), "labels");
  if (!location.empty()) return label_images(listed, location, classes, monitor);
  std::vector<std::string> labels = listed.own_labels;
  if (labels.empty()) throw InputError("give --labels: a class name for each image");
  if (const auto loose = std::ranges::find(labels, ""); loose != labels.end()) {
    throw InputError("{} is not in a class's folder; move it, or give --labels",
                     listed.paths()[loose - labels.begin()]);
  }
  name_numbered_labels(labels, listed.name(), classes);
  return labels;
}

LabelledImages label(ListedImages& listed, const DataSource& source, Monitor& monitor) {
  std::vector<std::string> labels =
      load_labels(source.images, read_class_list(source.classes.names), listed, monitor);
  return {listed.images, std::move(labels),
          source.images.labels.empty() ? listed.name() : source.images.labels};
}

ListedData load_xlsa17(const Context& context, const DataSource& source) {
  if (source.images.has_images() || !source.images.encoder.empty())
    throw InputError("--dataset brings its own images and labels");
  Xlsa17 data = read_xlsa17(source.folder, load_limit(context));
  std::vector<Descriptions> files =
      source.classes.empty() ? std::vector{data.attributes} : load_classes(context, source.classes);
  for (Descriptions& file : files) align_square_gram(file, data.labels);
  const Images features({data.features}, Images::Kind::kFeatures);
  return {Dataset::join({features, data.labels, source.folder}, std::move(files),
                        choose_text_encoders(source.classes, {}, context.monitor)),
          {features},
          Split{data.trainval, data.test_seen, data.test_unseen}};
}

}  // namespace

ListedImages list_images(const Context& context, const ImageSource& source,
                         const ModelEncoder& trained) {
  const int given = !source.features.empty() + !source.photos.empty() + !source.grams.empty();
  if (given != 1)
    throw InputError("give {}one of --features, --photos and --image-gram",
                     given > 1 ? "only " : "");
  if (source.join && source.features.empty()) throw InputError("--join goes with --features");
  if (!source.photos.empty())
    return list_waiting_photos(source.photos, list_photo_files(source.photos),
                               choose_encoder(source, trained, context.monitor));
  if (source.encoder.empty() && (source.mean || source.std))
    throw InputError("--mean and --std go with --encoder");

  const bool is_gram = !source.grams.empty();
  ListedImages listed = open_image_files(is_gram ? source.grams : source.features,
                                         is_gram ? Images::Kind::kGram : Images::Kind::kFeatures,
                                         source.join, load_limit(context), context.monitor);
  if (!source.encoder.empty()) {
    const Encoder given = choose_encoder(source, trained, context.monitor);
    if (listed.encoder) require_same_encoder(*listed.encoder, given);
    require_features_of(given, listed.images);
    listed.encoder = given;
  } else if (listed.encoder && !trained.json.empty())
    require_same_encoder(encoder_from_json(trained.json, "the model"), *listed.encoder);
  return listed;
}

std::vector<Descriptions> load_classes(const Context& context, const ClassSource& source) {
  std::vector<Descriptions> files;
  if (!source.texts.empty()) files.push_back(read_texts(source.texts));
  const ClassList names = read_class_list(source.names);
  if (!source.features.empty())
    files.push_back(
        read_class_features(source.features, names, load_limit(context), context.monitor));
  if (!source.embeddings.empty()) {
    files.push_back(
        read_class_features(source.embeddings, names, load_limit(context), context.monitor));
    files.back().kind = Descriptions::Kind::kEmbeddings;
  }
  if (!source.checklist.empty())
    files.push_back({Descriptions::Kind::kNames, source.checklist, read_names(source.checklist)});
  if (!source.gram.empty())
    files.push_back(read_class_gram(source.gram, names, load_limit(context), context.monitor));
  return files;
}

std::vector<Descriptions> load_classes_for(const Context& context, const ClassSource& source,
                                           const Model& model) {
  std::vector<Descriptions> files = load_classes(context, source);
  for (Descriptions& file : files) order_gram_columns(file, pick(model.names(), model.seen()));
  return files;
}

LabelledImages load_labelled_images(const Context& context, const DataSource& source,
                                    const ModelEncoder& trained,
                                    const std::function<void(const LabelledImages&)>& check) {
  ListedImages listed = list_images(context, source.images, trained);
  LabelledImages labelled = label(listed, source, context.monitor);
  if (listed.waiting_root.empty()) return labelled;
  check(labelled);
  labelled.labels = pick(labelled.labels, encode_photos(listed, context.monitor));
  labelled.images = listed.images;
  return labelled;
}

std::vector<Index> load_among(const Model& model, const std::string& among, Monitor& monitor) {
  const bool is_group = among == "all" || among == "seen" || among == "unseen";
  return is_group ? classes_among(model, among)
                  : classes_among(model, read_names(among), among, monitor);
}

Priors load_priors(const Context& context, const Model& model, const std::vector<Index>& among,
                   const std::string& priors) {
  if (const auto named = priors_named(priors)) return *named;
  const Descriptions table = read_class_features(priors, {}, load_limit(context), context.monitor);
  if (table.values.cols() != 1)
    throw InputError("{} has {} columns of numbers, but --priors takes one: the abundance", priors,
                     table.values.cols());
  std::vector<std::pair<std::string, double>> abundances;
  for (Index c = 0; c < table.values.rows(); ++c)
    abundances.emplace_back(table.names[c], table.values(c));
  return given_priors(model, among, abundances, priors);
}

ListedData list_data(const Context& context, const DataSource& source, const Settings& settings) {
  if (!source.folder.empty()) return load_xlsa17(context, source);
  std::vector<Descriptions> files = load_classes(context, source.classes);
  const ImageSource& images = source.images;
  const bool can_match = !images.encoder.empty() || !source.classes.embeddings.empty();
  ListedImages listed;
  LabelledImages labelled;
  if (!can_match || images.has_images() || source.classes.empty()) {
    listed = list_images(context, images);
    labelled = label(listed, source, context.monitor);
  } else if (!images.encoder.empty()) {
    listed.encoder = choose_encoder(images, {}, context.monitor);
  }
  for (Descriptions& file : files) align_square_gram(file, labelled.labels);
  Dataset dataset =
      Dataset::join(labelled, std::move(files),
                    choose_text_encoders(source.classes, listed.encoder, context.monitor));
  // Once, since a check and the training would each do it.
  if (!listed.waiting_root.empty())
    ClassEncoder().prepare(dataset.classes, Options().with(settings).descriptions, context.monitor);
  return {std::move(dataset), std::move(listed)};
}

void encode_photos(ListedData& data, Monitor& monitor) {
  if (data.listed.waiting_root.empty()) return;
  const std::vector<Index> photographed = data.dataset.classes_with_images();
  data.dataset = data.dataset.with_images(encode_photos(data.listed, monitor));
  data.dataset.images = data.listed.images;
  const std::vector<Index> left = data.dataset.classes_with_images();
  for (const Index c : photographed) {
    if (!std::ranges::binary_search(left, c))
      monitor.warn(fmt::format("no photo of '{}' is readable", data.dataset.classes.names[c]));
  }
}

}  // namespace wac
