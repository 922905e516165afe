#include "host/commands/sources.h"

#include "host/commands/embedding_file.h"
#include "host/core/error.h"
#include "host/io/labels.h"
#include "host/io/xlsa17.h"
#include "host/photos/photos.h"

namespace wac {
namespace {

Index load_limit(const Context& context) { return context.budget({}).host_bytes; }

void require_one_of(std::initializer_list<bool> given, const char* options) {
  const auto count = std::ranges::count(given, true);
  if (count != 1) throw InputError("give {} of {}", count == 0 ? "one" : "only one", options);
}

Encoder choose_encoder(const ImageSource& source, const Model* model) {
  if (model == nullptr || model->encoder.empty()) {
    if (source.encoder.empty()) throw InputError("--photos needs --encoder FILE.onnx");
    return describe_encoder(source.encoder, source.mean, source.std);
  }
  Encoder remembered = encoder_from_json(model->encoder, "the model");
  if (source.encoder.empty() && !source.mean && !source.std) return remembered;
  Encoder given =
      describe_encoder(source.encoder.empty() ? remembered.path : source.encoder,
                       source.mean.value_or(remembered.mean), source.std.value_or(remembered.std));
  require_same_encoder(remembered, given);
  return given;
}

LoadedImages load_photos(const Context& context, const ImageSource& source, const Model* model) {
  const Encoder encoder = choose_encoder(source, model);
  EmbeddedPhotos photos = embed_photos(source.photos, encoder, context.place.monitor);
  return {Images({Array::own(std::move(photos.features), source.photos)}, Images::Kind::kFeatures),
          std::move(photos.paths), std::move(photos.labels), encoder_to_json(encoder)};
}

std::vector<std::string> load_labels(const ImageSource& source, LoadedImages& loaded) {
  if (!source.labels.empty()) return read_labels(source.labels, loaded.images.rows());
  if (source.features.size() == 1 && source.features.front().ends_with(".npz")) {
    return read_labels(source.features.front() + ":labels", loaded.images.rows());
  }
  if (source.photos.empty()) throw InputError("give --labels: a class name for each image");
  if (const auto loose = std::ranges::find(loaded.folder_labels, "");
      loose != loaded.folder_labels.end()) {
    throw InputError("{} is not in a class's folder",
                     loaded.paths[loose - loaded.folder_labels.begin()]);
  }
  return std::move(loaded.folder_labels);
}

LoadedData load_xlsa17(const Context& context, const DataSource& source) {
  const ImageSource& images = source.images;
  if (!images.features.empty() || !images.grams.empty() || !images.photos.empty() ||
      !images.labels.empty()) {
    throw InputError("--dataset brings its own images and labels");
  }
  Xlsa17 data = read_xlsa17(source.folder, load_limit(context));
  const ClassSource& own = source.classes;
  const bool has_own_classes = !own.texts.empty() || !own.features.empty() || !own.gram.empty();
  return {
      Dataset::join(Images({data.features}, Images::Kind::kFeatures), data.labels, source.folder,
                    has_own_classes ? load_classes(context, own) : data.attributes),
      "", Split{data.trainval, data.test_seen, data.test_unseen}};
}

}  // namespace

LoadedImages load_images(const Context& context, const ImageSource& source, const Model* model) {
  require_one_of({!source.features.empty(), !source.photos.empty(), !source.grams.empty()},
                 "--features, --photos and --image-gram");
  if (!source.photos.empty()) return load_photos(context, source, model);
  if (!source.encoder.empty() || source.mean || source.std)
    throw InputError("--encoder, --mean and --std go with --photos");

  const bool is_gram = !source.grams.empty();
  const std::vector<std::string>& locations = is_gram ? source.grams : source.features;
  std::vector<Array> parts;
  parts.reserve(locations.size());
  for (const std::string& location : locations)
    parts.push_back(open_array(location, is_gram ? "gram" : "features", load_limit(context)));
  LoadedImages loaded{
      Images(std::move(parts), is_gram ? Images::Kind::kGram : Images::Kind::kFeatures),
      read_row_names(locations.front())};
  if (std::ssize(loaded.paths) != loaded.images.rows()) loaded.paths.clear();
  if (locations.size() == 1) loaded.encoder = encoder_of_embedding(locations.front());
  if (!loaded.encoder.empty()) {
    const Encoder encoder = encoder_from_json(loaded.encoder, locations.front());
    if (model != nullptr && !model->encoder.empty())
      require_same_encoder(encoder_from_json(model->encoder, "the model"), encoder);
  }
  return loaded;
}

Descriptions load_classes(const Context& context, const ClassSource& source) {
  require_one_of({!source.texts.empty(), !source.features.empty(), !source.gram.empty()},
                 "--texts, --class-features and --class-gram");
  if (source.gram.empty()) {
    if (!source.names.empty()) throw InputError("--class-names goes with --class-gram");
    return source.texts.empty() ? read_class_features(source.features) : read_texts(source.texts);
  }
  const Array values = open_array(source.gram, "gram", load_limit(context));
  require_memory(context.budget({}), 3 * 8.0 * values.rows() * values.cols(), 0, source.gram);
  Descriptions gram{Descriptions::Kind::kGram, source.gram, {}, {}, values.load()};
  if (source.names.empty()) return gram;
  gram.names = read_names(source.names);
  if (std::ssize(gram.names) != values.rows()) {
    throw InputError("{} has {} different names, but {} has {} rows", source.names,
                     gram.names.size(), source.gram, values.rows());
  }
  return gram;
}

LoadedData load_data(const Context& context, const DataSource& source) {
  if (!source.folder.empty()) return load_xlsa17(context, source);
  // The descriptions first, so that a mistake in them does not wait for the photos.
  Descriptions classes = load_classes(context, source.classes);
  LoadedImages loaded = load_images(context, source.images);
  const std::vector<std::string> labels = load_labels(source.images, loaded);
  const std::string& label_source =
      source.images.labels.empty() ? loaded.images.parts().front().name() : source.images.labels;
  return {Dataset::join(loaded.images, labels, label_source, std::move(classes)), loaded.encoder};
}

}  // namespace wac
