#include "host/commands/sources.h"

#include <cmath>
#include <utility>

#include "host/commands/image_labels.h"
#include "host/core/error.h"
#include "host/core/indices.h"
#include "host/io/class_features.h"
#include "host/io/keyed_array.h"
#include "host/io/xlsa17.h"
#include "host/photos/photos.h"

namespace wac {
namespace {

Index load_limit(const Context& context) { return context.budget({}).host_bytes; }

void require_one_of(std::initializer_list<bool> given, const char* options) {
  const auto count = std::ranges::count(given, true);
  if (count != 1) throw InputError("give {} of {}", count == 0 ? "one" : "only one", options);
}

Encoder choose_encoder(const ImageSource& source, const ModelEncoder& trained) {
  if (trained.json.empty()) {
    if (source.encoder.empty()) throw InputError("--photos needs --encoder FILE.onnx");
    return describe_encoder(source.encoder, source.mean, source.std);
  }
  Encoder remembered = encoder_from_json(trained.json, "the model");
  if (source.encoder.empty()) remembered.path = find_encoder_file(remembered, trained.model_path);
  if (source.encoder.empty() && !source.mean && !source.std) return remembered;
  Encoder given =
      describe_encoder(source.encoder.empty() ? remembered.path : source.encoder,
                       source.mean.value_or(remembered.mean), source.std.value_or(remembered.std));
  require_same_encoder(remembered, given);
  return given;
}

ListedImages list_waiting_photos(const std::string& root, const Encoder& encoder) {
  ListedImages listed{.waiting_root = root, .keys = {{RowKey::kPhoto}}, .encoder = encoder};
  std::vector<std::string>& paths = listed.keys.front().names;
  std::vector<PhotoFile> files = list_photo_files(root);
  for (PhotoFile& file : files) {
    // Notes and tables lie among photos, and need no label.
    if (file.problem.empty() && !is_photo_name(file.path)) file.problem = header_problem(file.path);
    if (file.problem.empty()) {
      paths.push_back(file.path);
      listed.own_labels.push_back(file.label);
    } else {
      listed.unreadable.push_back(file);
    }
  }
  require_a_photo(root, files);
  static constexpr float kNotEncoded = NAN;
  listed.images = Images({Array::borrow(&kNotEncoded, Element::kFloat32, std::ssize(paths),
                                        encoder.dimensions, 0, 0, root)},
                         Images::Kind::kFeatures);
  return listed;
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

ListedData load_xlsa17(const Context& context, const DataSource& source) {
  const ImageSource& images = source.images;
  if (!images.features.empty() || !images.grams.empty() || !images.photos.empty() ||
      !images.labels.empty()) {
    throw InputError("--dataset brings its own images and labels");
  }
  Xlsa17 data = read_xlsa17(source.folder, load_limit(context));
  const ClassSource& own = source.classes;
  const bool has_own_classes = !own.texts.empty() || !own.features.empty() || !own.gram.empty();
  Descriptions classes = has_own_classes ? load_classes(context, own) : data.attributes;
  align_square_gram(classes, data.labels);
  const Images features({data.features}, Images::Kind::kFeatures);
  return {Dataset::join(features, data.labels, source.folder, std::move(classes)),
          {features},
          Split{data.trainval, data.test_seen, data.test_unseen}};
}

}  // namespace

ListedImages list_images(const Context& context, const ImageSource& source,
                         const ModelEncoder& trained) {
  require_one_of({!source.features.empty(), !source.photos.empty(), !source.grams.empty()},
                 "--features, --photos and --image-gram");
  if (source.join && source.features.empty()) throw InputError("--join goes with --features");
  if (!source.photos.empty())
    return list_waiting_photos(source.photos, choose_encoder(source, trained));
  if (!source.encoder.empty() || source.mean || source.std)
    throw InputError("--encoder, --mean and --std go with --photos");

  const bool is_gram = !source.grams.empty();
  ListedImages listed = open_image_files(is_gram ? source.grams : source.features,
                                         is_gram ? Images::Kind::kGram : Images::Kind::kFeatures,
                                         source.join, load_limit(context), context.place.monitor);
  if (listed.encoder && !trained.json.empty())
    require_same_encoder(encoder_from_json(trained.json, "the model"), *listed.encoder);
  return listed;
}

std::vector<Index> encode_photos(ListedImages& listed, Monitor& monitor) {
  if (listed.waiting_root.empty() || !listed.encoder) return index_range(0, listed.images.rows());
  const std::string root = std::exchange(listed.waiting_root, "");
  const std::vector<std::string>& paths = listed.paths();
  std::vector<PhotoFile> files = std::move(listed.unreadable);
  for (const std::string& path : paths) files.push_back({path});
  std::ranges::sort(files, {}, &PhotoFile::path);
  EmbeddedPhotos photos = embed_photos(root, std::move(files), *listed.encoder, monitor);
  std::vector<Index> readable = indices_where(std::ssize(paths), [&](Index row) {
    return std::ranges::binary_search(photos.paths, paths[row]);
  });
  listed.keep_rows(readable);
  listed.images = Images({Array::own(std::move(photos.features), root)}, Images::Kind::kFeatures);
  listed.unreadable = std::move(photos.unreadable);
  return readable;
}

Descriptions load_classes(const Context& context, const ClassSource& source) {
  require_one_of({!source.texts.empty(), !source.features.empty(), !source.gram.empty()},
                 "--texts, --class-features and --class-gram");
  if (!source.texts.empty()) return read_texts(source.texts);
  const ClassList names = read_class_list(source.names);
  Monitor& monitor = context.place.monitor;
  return source.gram.empty()
             ? read_class_features(source.features, names, load_limit(context), monitor)
             : read_class_gram(source.gram, names, load_limit(context), monitor);
}

ListedData list_data(const Context& context, const DataSource& source) {
  if (!source.folder.empty()) return load_xlsa17(context, source);
  Descriptions classes = load_classes(context, source.classes);
  ListedImages listed = list_images(context, source.images);
  const std::vector<std::string> labels = load_labels(
      source.images, read_class_list(source.classes.names), listed, context.place.monitor);
  align_square_gram(classes, labels);
  Dataset dataset = Dataset::join(listed.images, labels, listed.name(), std::move(classes));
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

ListedData load_data(const Context& context, const DataSource& source) {
  ListedData data = list_data(context, source);
  encode_photos(data, context.place.monitor);
  return data;
}

}  // namespace wac
