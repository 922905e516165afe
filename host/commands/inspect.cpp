#include "host/commands/inspect.h"

#include <filesystem>
#include <fstream>

#include "host/commands/findings.h"
#include "host/core/error.h"
#include "host/io/class_features.h"
#include "host/io/number_text.h"
#include "host/io/size_limits.h"
#include "host/io/text_file.h"
#include "host/io/xlsa17.h"
#include "host/photos/encoder.h"
#include "host/photos/encoder_files.h"
#include "host/photos/photo_files.h"
#include "host/photos/text_encoder.h"

namespace wac {
namespace {

using inspection::Finding;
using Reading = std::function<Finding()>;

// As a matrix between spaces does, and word vectors and numbered lists do not.
bool starts_with_decimal(const std::string& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word.find('.') != std::string::npos && parse_number(word);
}

Finding of_encoder_folder(const std::string& path) {
  inspection::Json sides = {{"kind", "encoder"}};
  if (!network_files(path, Side::kPhotos).best().empty())
    sides["photos"] = inspection::Json::parse(encoder_to_json(describe_encoder(path)));
  if (has_text_side(path))
    sides["texts"] = inspection::Json::parse(encoder_to_json(describe_text_encoder(path)));
  return Finding{sides};
}

// What the path might be, by its name, likeliest first.
std::vector<Reading> readings_of(const std::string& path, Index limit) {
  const Reading texts = [=] { return inspection::of_descriptions(read_texts(path)); };
  const Reading arrays = [=] { return inspection::of_array_file(path, limit); };
  const Reading labels = [=] { return inspection::of_labels(read_labels(path)); };
  const Reading texts_or_labels = [=] {
    const Descriptions table = read_texts(path);
    const bool has_photos = is_photo_name(table.names.front()) || is_photo_name(table.texts[0][0]);
    return has_photos ? labels() : inspection::of_descriptions(table);
  };
  const Reading model = [=] { return inspection::of_model(path); };
  const Reading word_vectors = [=] { return inspection::of_word_vectors(path); };
  const Reading class_features = [=] {
    return inspection::of_descriptions(read_class_features(path, {}, limit, null_monitor()));
  };
  const Reading member = [=] {
    const Array array = open_array(path, "", limit);
    return Finding{{{"kind", "array"},
                    {"shape", shape_text({array.rows(), array.cols()})},
                    {"values", inspection::of_numbers(array)}}};
  };

  if (std::filesystem::is_directory(path)) {
    if (std::filesystem::exists(xlsa17_splits(path)))
      return {[=] { return inspection::of_xlsa17(path, limit); }};
    if (has_a_network(path)) return {[=] { return of_encoder_folder(path); }};
    const std::vector<PhotoFile> files = list_photo_files(path);
    const auto text_files = std::ranges::count(
        files, ".txt", [](const PhotoFile& file) { return lower_extension(file.path); });
    return {2 * text_files > std::ssize(files) ? texts
                                               : [=] { return inspection::of_photos(path); }};
  }
  if (!std::filesystem::exists(path)) return {member, labels};
  const std::string extension = lower_extension(path);
  if (extension == ".wac") return {model};
  if (is_json_path(path)) return {texts};
  if (extension == ".onnx")
    return {
        [=] { return Finding{inspection::Json::parse(encoder_to_json(describe_encoder(path)))}; }};
  if (extension == ".npy" || extension == ".npz" || extension == ".mat" || extension == ".h5" ||
      extension == ".hdf5")
    return {arrays};
  if (extension == ".csv" || extension == ".tsv")
    return {class_features, arrays, texts_or_labels, labels};
  if (extension == ".txt" && starts_with_decimal(path)) return {arrays, labels};
  if (extension == ".txt") return {word_vectors, labels};
  return {word_vectors, model, arrays, labels};
}

Finding first_that_reads(const std::vector<Reading>& readings) {
  std::string reasons;
  for (const Reading& reading : readings) {
    try {
      return reading();
    } catch (const InputError& error) {
      if (reasons.find(error.what()) == std::string::npos)
        reasons += fmt::format("{}{}", reasons.empty() ? "" : "; or ", error.what());
    }
  }
  throw InputError("{}", reasons);
}

}  // namespace

inspection::Json inspect(const Context& context, const std::vector<std::string>& paths) {
  inspection::Json report;
  std::vector<std::pair<std::string, std::vector<std::string>>> class_lists;
  for (const std::string& path : paths) {
    Finding finding = first_that_reads(readings_of(path, Budget::find(context).host_bytes));
    report[path] = std::move(finding.facts);
    if (!finding.classes.empty()) class_lists.emplace_back(path, std::move(finding.classes));
  }
  if (class_lists.size() > 1) report["classes in common"] = inspection::overlaps(class_lists);
  return report;
}

}  // namespace wac
