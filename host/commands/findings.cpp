#include "host/commands/findings.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "host/core/error.h"
#include "host/descriptions/word_vector_reader.h"
#include "host/io/array_file.h"
#include "host/io/labels.h"
#include "host/io/names.h"
#include "host/io/size_limits.h"
#include "host/io/xlsa17.h"
#include "host/model/forecast.h"
#include "host/model/manifest.h"
#include "host/model/model_file.h"
#include "host/photos/photo_files.h"

namespace wac::inspection {
namespace {

// The groups of two or more names that share a key.
template <class Key>
Json duplicates(const std::vector<std::string>& names, Key key_of) {
  std::map<decltype(key_of(0)), std::vector<std::string>> groups;
  for (Index i = 0; i < std::ssize(names); ++i) groups[key_of(i)].push_back(names[i]);
  Json found = Json::array();
  for (const auto& [key, group] : groups) {
    if (group.size() > 1) found.push_back(fmt::format("{}", fmt::join(group, " = ")));
  }
  return found;
}

Json lookalike_names(const std::vector<std::string>& names) {
  return duplicates(names, [&](Index i) { return folded_name(names[i]); });
}

// xlsa17 and GAZSL keep their splits in arrays with such names.
bool is_split_list(const std::string& name) {
  return name.ends_with("_loc") || name.ends_with("_cid");
}

}  // namespace

Json of_numbers(const Array& array) {
  const Index tile_rows = divide_up(1 << 20, array.cols() + 1);
  std::vector<std::size_t> hashes;
  Index zero_rows = 0;
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (Index first = 0; first < array.rows() && array.cols() > 0; first += tile_rows) {
    Matrix tile(std::min(tile_rows, array.rows() - first), array.cols());
    array.read(first, view_of(tile));
    least = std::min(least, tile.minCoeff());
    greatest = std::max(greatest, tile.maxCoeff());
    for (const auto& row : tile.rowwise()) {
      zero_rows += row.isZero(0) ? 1 : 0;
      hashes.push_back(hash_of_values(row));
    }
  }
  std::ranges::sort(hashes);
  return {{"least", least},
          {"greatest", greatest},
          {"zero rows", zero_rows},
          {"duplicate rows", hashes.end() - std::unique(hashes.begin(), hashes.end())}};
}

Finding of_labels(const std::vector<std::string>& labels) {
  std::map<std::string, Index> sizes;
  for (const std::string& label : labels) ++sizes[label];
  Finding finding{{{"kind", "list of names"}, {"rows", labels.size()}, {"classes", sizes.size()}}};
  for (const auto& entry : sizes) finding.classes.push_back(entry.first);
  if (sizes.size() < labels.size()) {
    const auto [smallest, largest] =
        std::ranges::minmax_element(sizes, {}, [](const auto& entry) { return entry.second; });
    finding.facts["smallest class"] = fmt::format("{} ({})", smallest->first, smallest->second);
    finding.facts["largest class"] = fmt::format("{} ({})", largest->first, largest->second);
  }
  finding.facts["names that look alike"] = lookalike_names(finding.classes);
  return finding;
}

Finding of_descriptions(const Descriptions& descriptions) {
  const std::vector<std::string>& names = descriptions.names;
  const bool is_text = descriptions.kind == Descriptions::Kind::kTexts;
  Json facts{{"kind", is_text ? "texts" : "class features"}, {"classes", names.size()}};
  if (is_text) {
    std::size_t texts = 0;
    for (const auto& own : descriptions.texts) texts += own.size();
    facts["texts"] = texts;
    facts["empty texts"] = classes_with_empty_texts(descriptions);
    facts["duplicate texts"] = duplicates(names, [&](Index c) { return descriptions.texts[c]; });
  } else {
    facts["features"] = descriptions.values.cols();
    facts["duplicate rows"] = duplicates(names, [&](Index c) {
      return std::vector(descriptions.values.row(c).begin(), descriptions.values.row(c).end());
    });
  }
  facts["names that look alike"] = lookalike_names(names);
  return {facts, names};
}

Finding of_array_file(const std::string& path, Index memory_limit) {
  Finding finding{{{"kind", "arrays"}}};
  std::vector<std::pair<std::string, std::vector<std::string>>> splits;
  for (const ArrayEntry& entry : list_arrays(path)) {
    const std::string location = Location(path, entry.name).text();
    Json facts{{"shape", shape_text(entry.shape)}, {"type", entry.type}};
    try {
      if (!entry.problem.empty()) {
        facts["problem"] = entry.problem;
      } else if (entry.type == ArrayEntry::kText || is_split_list(entry.name) ||
                 entry.name == "labels") {
        const std::vector<std::string> names = read_labels(location);
        facts["different values"] = std::set(names.begin(), names.end()).size();
        if (is_split_list(entry.name)) splits.emplace_back(entry.name, names);
        if (entry.name == "labels") finding.classes = of_labels(names).classes;
      } else {
        facts.update(of_numbers(open_array(location, "", memory_limit)));
      }
    } catch (const InputError& error) {
      if (entry.name.empty()) throw;
      facts["problem"] = error.what();
    }
    finding.facts[entry.name.empty() ? "array" : "array " + entry.name] = facts;
  }
  if (splits.size() > 1) finding.facts["overlaps"] = overlaps(splits);
  return finding;
}

Finding of_model(const std::string& path) {
  const Model model = load_model(path);
  const Json manifest = manifest_of(model);
  Json facts{{"kind", "model"}};
  for (const char* key :
       {"format_version", "method", "device", "encoder", "image_arrays", "tuned", "parameters"})
    facts[key] = manifest[key];
  facts["described by"] = manifest["descriptions"];
  facts["basis images"] = model.images.basis.rows();
  for (const auto& [name, summary] : model.transfers) {
    facts[name] = fmt::format("{} ({} steps, F = {:.8g})", describe(summary.reason),
                              summary.steps(), summary.objective());
  }
  if (const auto range = expected_accuracy(model, model.unseen()))
    facts["expected top-1 among the unseen"] = {std::floor(100 * range->low) / 100,
                                                std::ceil(100 * range->high) / 100};
  const std::vector<std::string> names = model.names();
  facts["seen classes"] = pick(names, model.seen());
  facts["unseen classes"] = pick(names, model.unseen());
  facts["doubtful descriptions"] = pick(names, indices_where(model.size(), [&](Index c) {
                                          return model.classes[c].doubt != Doubt::kNone;
                                        }));
  return {facts, names};
}

Finding of_photos(const std::string& folder) {
  std::vector<std::string> labels;
  Json loose = Json::array();
  Json problems = Json::array();
  for (const PhotoFile& file : list_photo_files(folder)) {
    if (!file.problem.empty()) problems.push_back(file.path + ": " + file.problem);
    file.label.empty() ? loose.push_back(file.path) : labels.push_back(file.label);
  }
  Finding finding = of_labels(labels);
  finding.facts.erase("rows");
  finding.facts.update({{"kind", "photos"},
                        {"in class folders", labels.size()},
                        {"outside class folders", loose},
                        {"problems", problems}});
  return finding;
}

Finding of_xlsa17(const std::string& folder, Index memory_limit) {
  const Xlsa17 data = read_xlsa17(folder, memory_limit);
  Finding finding = of_descriptions(data.attributes);
  finding.facts["kind"] = "xlsa17 dataset";
  finding.facts["images"] = shape_text({data.features.rows(), data.features.cols()});
  for (const auto& [name, rows] : {std::pair{"trainval", &data.trainval},
                                   {"test_seen", &data.test_seen},
                                   {"test_unseen", &data.test_unseen}}) {
    std::set<std::string> classes;
    for (const Index row : *rows) classes.insert(data.labels[row]);
    finding.facts[name] = fmt::format("{} images of {} classes", rows->size(), classes.size());
  }
  finding.facts["overlaps"] = of_array_file(xlsa17_splits(folder), memory_limit).facts["overlaps"];
  return finding;
}

Finding of_word_vectors(const std::string& path) {
  WordVectorReader reader(path);
  // Names such as "kind 12" have the form of very short vectors.
  if (reader.dimensions() < 5)
    throw InputError("{} has too few numbers per word for word vectors", path);
  while (reader.next()) {
    if (reader.entries_read() == 1) reader.vector();  // which refuses what is not numbers
  }
  return {{{"kind", "word vectors"},
           {"words", reader.entries_read()},
           {"dimensions", reader.dimensions()}}};
}

Json overlaps(const std::vector<std::pair<std::string, std::vector<std::string>>>& lists) {
  Json found = Json::object();
  for (auto a = lists.begin(); a != lists.end(); ++a) {
    std::set<std::string> own;
    for (const std::string& name : a->second) own.insert(folded_name(name));
    for (auto b = a + 1; b != lists.end(); ++b) {
      std::vector<std::string> shared;
      std::ranges::copy_if(b->second, std::back_inserter(shared), [&](const std::string& name) {
        return own.contains(folded_name(name));
      });
      const std::size_t count = shared.size();
      shared.resize(std::min<std::size_t>(count, 3));
      found[a->first + " and " + b->first] =
          count == 0 ? "none"
                     : fmt::format("{} in both: {}{}", count, fmt::join(shared, ", "),
                                   count > 3 ? ", ..." : "");
    }
  }
  return found;
}

}  // namespace wac::inspection
