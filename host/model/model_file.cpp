#include "host/model/model_file.h"

#include <numeric>

#include "host/core/parallel.h"
#include "host/io/size_limits.h"
#include "host/model/format_1.h"
#include "host/model/members.h"

namespace wac {
namespace {

constexpr const char* kManifest = "manifest.json";
constexpr const char* kRecords = "records.json";
constexpr const char* kTexts = "texts.txt";
using Integers = std::vector<std::int64_t>;

std::string numbered(const char* name, std::size_t part) {
  return fmt::format("{}_{}", name, part);
}

class ModelWriter {
 public:
  ModelWriter(const Model& model, const std::string& path) : model_(model), file_(path) {}

  void write() {
    file_.add_text(kManifest, manifest_of(model_).dump(1));
    file_.add("classes", model_.names());
    add_in_precision("classifiers", model_.classifiers);
    for (const auto& [name, values] : model_.learnt) add_in_precision(name, values);
    add_in_precision("prototypes", model_.novelty.prototypes);
    add_per_class("photo_counts", [](const ClassRecord& record) { return record.photos.count; });
    add_per_class("shot_counts", [](const ClassRecord& record) { return record.photos.shots; });
    add_per_class("doubts",
                  [](const ClassRecord& record) { return static_cast<Index>(record.doubt); });
    write_images();
    write_texts();
    write_descriptions();
    write_photos();
    file_.commit();
  }

 private:
  // The values must last until the file is committed.
  static Array borrowed(const Matrix& values, const std::string& name) {
    return Array::borrow(values.data(), Element::kFloat64, values.rows(), values.cols(),
                         values.cols(), 1, name);
  }
  void add_in_precision(const std::string& name, const Matrix& values) {
    file_.add(name, borrowed(values, name), element());
  }
  void add_in_precision(const std::string& name, Matrix&& values) = delete;
  Element element() const {
    return model_.images.is_double ? Element::kFloat64 : Element::kFloat32;
  }

  template <class Value>
  void add_per_class(const std::string& name, Value value_of) {
    Integers values;
    std::ranges::transform(model_.classes, std::back_inserter(values), value_of);
    file_.add(name, values);
  }

  void write_images() {
    const ImageMap& map = model_.images;
    file_.add("gram_columns", map.gram_columns);
    for (std::size_t p = 0; p < map.parts.size(); ++p) {
      add_in_precision(numbered("projection", p), map.parts[p].projection);
      if (!map.parts[p].headings.empty()) file_.add(numbered("headings", p), map.parts[p].headings);
      if (!model_.keeps_basis()) continue;
      file_.add(numbered("basis", p), map.basis.parts()[p], element());
    }
  }

  void write_texts() {
    std::string texts;
    Integers lengths;
    for (const ClassRecord& record : model_.classes) {
      for (const std::string& text : record.description.texts) {
        texts += text;
        lengths.push_back(std::ssize(text));
      }
    }
    file_.add_text(kTexts, std::move(texts));
    file_.add("text_lengths", lengths);
    add_per_class("text_counts",
                  [](const ClassRecord& record) { return std::ssize(record.description.texts); });
  }

  void write_descriptions() {
    Json records = Json::array();
    std::map<std::string, std::pair<Integers, std::vector<double>>> vectors;
    for (const ClassRecord& record : model_.classes) {
      for (const auto& [kind, own] : record.description.vectors) {
        auto& [classes, values] = vectors[kind];
        classes.push_back(std::ssize(records));
        values.insert(values.end(), own.begin(), own.end());
      }
      records.push_back(record_json(record));
    }
    file_.add_text(kRecords, records.dump());
    for (const auto& [kind, entry] : vectors) {
      const auto& [classes, values] = entry;
      const Index width = std::ssize(values) / std::ssize(classes);
      file_.add("described_by/" + kind, classes);
      const bool is_single =
          std::ranges::all_of(values, [](double x) { return static_cast<float>(x) == x; });
      file_.add("vectors/" + kind,
                Array::own(Matrix(Matrix::Map(values.data(), std::ssize(classes), width)), kind),
                is_single ? Element::kFloat32 : Element::kFloat64);
    }
    file_.add("attribute_headings", model_.attribute_headings);
    file_.add("stop_words", model_.options.descriptions.text_language().stop_words);

    for (const auto& [kind, learnt, seen] : model_.descriptions.kinds) {
      save_sparse(file_, fmt::format("{}/seen_", kind->name), seen);
      for (const auto& [name, values] : learnt)
        file_.add(fmt::format("{}/learnt/{}", kind->name, name), borrowed(values, name),
                  Element::kFloat64);
      for (const auto& [name, words] : learnt.words)
        file_.add(fmt::format("{}/words/{}", kind->name, name), words);
    }
  }

  void write_photos() {
    Integers fingerprints;
    for (const ClassRecord& record : model_.classes)
      fingerprints.insert(fingerprints.end(), record.photos.fingerprints.begin(),
                          record.photos.fingerprints.end());
    file_.add("fingerprints", fingerprints);
    add_in_precision("scatter", model_.scatter);
    if (!model_.method->is_editable() || !model_.has_records()) return;

    file_.add("sums", Array::own(model_.stacked(&ClassPhotos::sum), "sums"), element());
    file_.add("looks", Array::own(model_.stacked(&ClassPhotos::look), "looks"), element());
    add_per_class("exemplar_counts",
                  [](const ClassRecord& record) { return record.photos.exemplars.rows(); });
    const Index cols = model_.images.input_cols();
    std::vector exemplars{Array::own(Matrix(0, cols), "")};
    for (const ClassRecord& record : model_.classes) {
      const auto& own = record.photos.exemplars;
      exemplars.push_back(
          Array::borrow(own.data(), Element::kFloat32, own.rows(), cols, cols, 1, ""));
    }
    file_.add("exemplars", Array::stack(exemplars), Element::kFloat32);
  }

  const Model& model_;
  NpzWriter file_;
};

class ModelReader {
 public:
  ModelReader(const NpzReader& file, const Json& manifest)
      : file_(file), manifest_(manifest), model_(model_from(manifest)) {}

  Model read(Parts parts) && {
    for (std::string& name : file_.strings("classes")) model_.classes.push_back({std::move(name)});
    read_images();
    for (auto& [name, values] : model_.learnt) values = file_.matrix<double>(name);
    model_.classifiers =
        matrix("classifiers", model_.size(),
               model_.method->activate == nullptr ? model_.images.cols() : Learnt::kAny);
    if (manifest_.at("format_version") == 1) {
      migrate_format_1(file_, manifest_, model_);
      return std::move(model_);
    }
    read_counts();
    model_.novelty.prototypes = matrix("prototypes", Learnt::kAny, Learnt::kAny);
    require_sound(model_.novelty.prototypes.size() == 0 ||
                      model_.novelty.prototypes.cols() == model_.images.parts.front().input_cols,
                  "prototypes");
    if (parts == Parts::kAll) {
      read_texts();
      read_descriptions();
      read_photos();
    }
    return std::move(model_);
  }

 private:
  Matrix matrix(const std::string& name, Index rows, Index cols) const {
    Matrix values = file_.matrix<double>(name);
    require_sound((rows == Learnt::kAny || values.rows() == rows) &&
                      (cols == Learnt::kAny || values.cols() == cols) &&
                      std::isfinite(values.sum()),
                  name);
    return values;
  }

  Integers per_class(const std::string& name, Index limit = kMaxExtent) const {
    Integers values = file_.integers(name);
    require_sound(
        std::ssize(values) == model_.size() &&
            std::ranges::all_of(values, [&](Index value) { return value >= 0 && value <= limit; }),
        name);
    return values;
  }

  void read_images() {
    ImageMap& map = model_.images;
    const bool is_gram = map.kernel == ImageKernel::kPrecomputed;
    map.gram_columns = file_.integers("gram_columns");
    std::vector<Array> basis;
    for (std::size_t p = 0; p < map.parts.size(); ++p) {
      FeatureMap& part = map.parts[p];
      part.projection = file_.matrix<double>(numbered("projection", p));
      if (file_.has(numbered("headings", p)))
        part.headings = file_.strings(numbered("headings", p));
      require_sound(part.projection.size() == 0 || part.projection.cols() == part.input_cols + 1,
                    "principal axes");
      require_sound(std::ranges::all_of(map.gram_columns,
                                        [&](Index c) { return c >= 0 && c < part.input_cols; }),
                    "Gram columns");
      if (!model_.keeps_basis()) continue;
      basis.push_back(file_.array(numbered("basis", p)));
      require_sound(basis.back().cols() == part.input_cols &&
                        (!is_gram || basis.back().rows() == std::ssize(map.gram_columns)),
                    "basis images");
    }
    map.basis = Images(std::move(basis), is_gram ? Images::Kind::kGram : Images::Kind::kFeatures);
  }

  void read_counts() {
    const Integers photos = per_class("photo_counts");
    const Integers shots = per_class("shot_counts");
    const Integers doubts = per_class("doubts", static_cast<Index>(Doubt::kShared));
    const Index seen = manifest_.at("seen_count");
    for (Index c = 0; c < model_.size(); ++c) {
      require_sound((photos[c] > 0) == (c < seen) && (shots[c] > 0) == (c < seen), "counts");
      model_.classes[c].photos = {.count = photos[c], .shots = shots[c]};
      model_.classes[c].doubt = static_cast<Doubt>(doubts[c]);
    }
    require_sound(model_.size() >= 2 && seen >= model_.least_seen_count(), "counts");
  }

  void read_texts() {
    const std::string texts = file_.text(kTexts);
    const Integers lengths = file_.integers("text_lengths");
    const Integers counts = per_class("text_counts");
    for (Index c = 0, next = 0, start = 0; c < model_.size(); ++c) {
      for (Index i = 0; i < counts[c]; ++i, start += lengths[next++]) {
        require_sound(lengths.at(next) > 0 && lengths[next] <= std::ssize(texts) - start, "texts");
        model_.classes[c].description.texts.push_back(texts.substr(start, lengths[next]));
      }
    }
  }

  void read_descriptions() {
    const Json records = parse_shallow(file_.text(kRecords));
    for (Index c = 0; c < model_.size(); ++c) read_record(records.at(c), model_.classes[c]);
    for (const std::string& kind : members_below(file_, "vectors/")) {
      const Integers classes = file_.integers("described_by/" + kind);
      const Matrix values = matrix("vectors/" + kind, std::ssize(classes), Learnt::kAny);
      for (Index i = 0; i < values.rows(); ++i)
        model_.classes.at(classes[i])
            .description.vectors[kind]
            .assign(values.row(i).begin(), values.row(i).end());
    }
    model_.attribute_headings = file_.strings("attribute_headings");
    if (file_.has("stop_words")) {
      auto& words = model_.options.descriptions.recorded_stop_words = file_.strings("stop_words");
      require_sound(std::ranges::is_sorted(*words), "stop words");
    }

    for (const std::string kind : manifest_.at("descriptions")) {
      FittedKind& fitted = model_.descriptions.kinds.emplace_back(
          FittedKind{&description_kind_named(kind),
                     {},
                     load_sparse(file_, kind + "/seen_", model_.seen_count())});
      for (const std::string& name : members_below(file_, kind + "/learnt/"))
        fitted.learnt[name] = file_.matrix<double>(fmt::format("{}/learnt/{}", kind, name));
      for (const std::string& name : members_below(file_, kind + "/words/"))
        fitted.learnt.words[name] = file_.strings(fmt::format("{}/words/{}", kind, name));
    }
  }

  void read_photos() {
    const Index seen = model_.seen_count();
    const Index cols = model_.images.cols() - 1;
    if (model_.method->is_editable()) {
      model_.scatter = matrix("scatter", cols, Learnt::kAny);
      require_sound(model_.scatter.cols() > 0 && model_.scatter.cols() <= cols, "scatter");
    }
    if (!model_.has_records()) return;
    const Integers fingerprints = file_.integers("fingerprints");
    for (auto next = fingerprints.begin(); ClassRecord & record : model_.classes) {
      require_sound(record.photos.count <= fingerprints.end() - next, "fingerprints");
      record.photos.fingerprints.assign(next, next + record.photos.count);
      next += record.photos.count;
    }
    if (!model_.method->is_editable()) return;

    const Integers counts = per_class("exemplar_counts");
    const Array exemplars = file_.array("exemplars");
    require_sound(exemplars.rows() == std::reduce(counts.begin(), counts.end()) &&
                      exemplars.cols() == model_.images.input_cols(),
                  "exemplars");
    const Matrix sums = matrix("sums", seen, cols);
    const Matrix looks = matrix("looks", seen, model_.images.parts.front().input_cols);
    Integers starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), Index{0});
    parallel_for(seen, [&](Index c) {
      ClassPhotos& photos = model_.classes[c].photos;
      photos.sum = sums.row(c);
      photos.look = looks.row(c);
      photos.exemplars.resize(counts[c], exemplars.cols());
      exemplars.read(starts[c], view_of(photos.exemplars));
    });
  }

  const NpzReader& file_;
  const Json& manifest_;
  Model model_;
};

}  // namespace

void save_model(const Model& model, const std::string& path) { ModelWriter(model, path).write(); }

Model load_model(const std::string& path, Parts parts) {
  const NpzReader file(path);
  if (!file.has(kManifest))
    throw InputError("{} is not a wac model: it has no {}", path, kManifest);
  Index version = 0;
  try {
    const Json manifest = parse_shallow(file.text(kManifest));
    version = manifest.at("format_version");
    if (version <= kModelFormatVersion) {
      Model model = ModelReader(file, manifest).read(parts);
      if (parts == Parts::kAll) model.text_encoders.find_beside(path);
      return model;
    }
  } catch (const Json::exception& error) {
    throw InputError("{} is damaged: its JSON cannot be read: {}", path, error.what());
  } catch (const std::logic_error& error) {
    if (std::string_view(error.what()).starts_with(path)) throw;
    throw InputError("{} is damaged: {}", path, error.what());
  }
  throw InputError("{} has format version {}, but this wac reads up to version {}; update wac",
                   path, version, kModelFormatVersion);
}

}  // namespace wac
