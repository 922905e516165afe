#include "host/model/model_file.h"

#include <nlohmann/json.hpp>

#include "host/core/error.h"
#include "host/descriptions/class_texts.h"
#include "host/io/npz.h"

namespace wac {
namespace {

constexpr const char* kManifest = "manifest.json";

std::string numbered(const char* name, std::size_t part) {
  return fmt::format("{}_{}", name, part);
}

void save_descriptions(NpzWriter& file, const ClassEncoder& encoder) {
  const SparseRows& seen = encoder.seen.values;
  std::vector<std::int64_t> starts{0};
  std::vector<std::int64_t> columns;
  std::vector<double> values;
  for (Index c = 0; c < seen.rows(); ++c) {
    for (SparseRows::InnerIterator entry(seen, c); entry; ++entry) {
      columns.push_back(entry.col());
      values.push_back(entry.value());
    }
    starts.push_back(std::ssize(values));
  }
  file.add("seen_shape", std::vector<std::int64_t>{seen.rows(), seen.cols()});
  file.add("seen_starts", starts);
  file.add("seen_columns", columns);
  file.add("seen_values", values);
  file.add("seen_colours", view_of(encoder.seen.colours));
  file.add("terms", encoder.vocabulary.terms);
  file.add("spellings", encoder.spellings);
  file.add("idf", std::vector(encoder.vocabulary.idf.begin(), encoder.vocabulary.idf.end()));
  file.add("standardizer", view_of(encoder.standardizer));
  file.add("reduction", view_of(encoder.reduction));
}

// Checksums catch accidents. These checks keep a file that was put together wrongly from being
// read out of bounds.
class ModelReader {
 public:
  explicit ModelReader(const std::string& path) : path_(path), file_(path) {}

  Model read() {
    if (!file_.has(kManifest))
      throw InputError("{} is not a wac model: it has no {}", path_, kManifest);
    Model model = parse_manifest(file_.text(kManifest), path_);
    read_images(model);
    read_descriptions(model.descriptions, model.seen_count);
    for (auto& [name, values] : model.learnt) values = file_.matrix<double>(name);
    model.classifiers = file_.matrix<double>("classifiers");
    require(
        model.classifiers.rows() == std::ssize(model.classes) && model.classifiers.allFinite() &&
            (model.method->activate != nullptr || model.classifiers.cols() == model.images.cols()),
        "classifiers");
    return model;
  }

 private:
  void require(bool is_sound, std::string_view what) const {
    if (!is_sound) throw InputError("{} is damaged: its {} do not fit the rest", path_, what);
  }

  void read_images(Model& model) const {
    ImageMap& map = model.images;
    const bool is_gram = map.kernel == ImageKernel::kPrecomputed;
    map.gram_columns = file_.integers("gram_columns");
    std::vector<Array> basis;
    for (std::size_t p = 0; p < map.parts.size(); ++p) {
      FeatureMap& part = map.parts[p];
      part.projection = file_.matrix<double>(numbered("projection", p));
      require(part.projection.size() == 0 || part.projection.cols() == part.input_cols + 1,
              "principal axes");
      require(std::ranges::all_of(map.gram_columns,
                                  [&](Index c) { return c >= 0 && c < part.input_cols; }),
              "Gram columns");
      if (!model.keeps_basis()) continue;
      basis.push_back(file_.array(numbered("basis", p)));
      require(basis.back().cols() == part.input_cols &&
                  (!is_gram || basis.back().rows() == std::ssize(map.gram_columns)),
              "basis images");
    }
    map.basis = Images(std::move(basis), is_gram ? Images::Kind::kGram : Images::Kind::kFeatures);
  }

  SparseRows read_seen_vectors(Index classes) const {
    const auto shape = file_.integers("seen_shape");
    const auto starts = file_.integers("seen_starts");
    const auto columns = file_.integers("seen_columns");
    const Matrix values = file_.matrix<double>("seen_values");
    require(shape.size() == 2 && shape[0] == classes && shape[1] >= 0 && shape[1] < (1 << 28) &&
                std::ssize(starts) == classes + 1 && std::ranges::is_sorted(starts) &&
                starts.front() == 0 && starts.back() == values.size() &&
                std::ssize(columns) == values.size(),
            "seen descriptions");
    SparseRows seen(classes, shape[1]);
    seen.reserve(values.size());
    for (Index c = 0; c < classes; ++c) {
      seen.startVec(c);
      for (Index i = starts[c]; i < starts[c + 1]; ++i) {
        require(columns[i] > (i == starts[c] ? -1 : columns[i - 1]) && columns[i] < seen.cols(),
                "seen descriptions");
        seen.insertBack(c, columns[i]) = values(i);
      }
    }
    seen.finalize();
    return seen;
  }

  void read_descriptions(ClassEncoder& encoder, Index classes) const {
    encoder.seen = {read_seen_vectors(classes), file_.matrix<double>("seen_colours")};
    encoder.vocabulary = {file_.strings("terms"), file_.matrix<double>("idf").reshaped()};
    encoder.spellings = file_.strings("spellings");
    encoder.standardizer = file_.matrix<double>("standardizer");
    encoder.reduction = file_.matrix<double>("reduction");

    const Index width = encoder.seen.values.cols();
    const bool is_text = encoder.kind == Descriptions::Kind::kTexts;
    const Index terms = is_text ? width : 0;
    require(std::ssize(encoder.vocabulary.terms) == terms &&
                encoder.vocabulary.idf.size() == terms && std::ssize(encoder.spellings) == terms,
            "terms");
    require(encoder.seen.colours.rows() == classes &&
                encoder.seen.colours.cols() == (is_text ? colour_count() : 0) &&
                (encoder.kind != Descriptions::Kind::kGram || width == classes) &&
                (encoder.standardizer.size() == 0 ||
                 (encoder.standardizer.rows() == 2 && encoder.standardizer.cols() == width)) &&
                (encoder.reduction.size() == 0 || encoder.reduction.cols() == classes),
            "seen descriptions");
  }

  std::string path_;
  NpzReader file_;
};

}  // namespace

void save_model(const Model& model, const std::string& path) {
  NpzWriter file(path);
  const auto add_in_precision = [&](const std::string& name, const Matrix& values) {
    model.images.is_double ? file.add(name, view_of(values))
                           : file.add(name, view_of<float>(values.cast<float>()));
  };
  file.add_text(kManifest, manifest_of(model).dump(1));
  file.add("classes", model.classes);
  add_in_precision("classifiers", model.classifiers);
  for (const auto& [name, values] : model.learnt) add_in_precision(name, values);
  file.add("gram_columns", model.images.gram_columns);
  for (std::size_t p = 0; p < model.images.parts.size(); ++p) {
    add_in_precision(numbered("projection", p), model.images.parts[p].projection);
    if (!model.keeps_basis()) continue;
    file.add(numbered("basis", p), model.images.basis.parts()[p],
             model.images.is_double ? Element::kFloat64 : Element::kFloat32);
  }
  save_descriptions(file, model.descriptions);
  file.commit();
}

Model load_model(const std::string& path) { return ModelReader(path).read(); }

}  // namespace wac
