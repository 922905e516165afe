#include "host/io/descriptions.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "host/core/error.h"
#include "host/io/labels.h"
#include "host/io/number_table.h"
#include "host/io/size_limits.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

using TextsByClass = std::map<std::string, std::vector<std::string>>;

// Sorted, and without hidden files or what Finder, Office and zip tools leave behind.
std::vector<std::filesystem::path> visible_entries(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX") continue;
    entries.push_back(entry.path());
  }
  if (error) throw InputError("cannot read {}: {}", folder.string(), error.message());
  std::ranges::sort(entries);
  return entries;
}

bool is_text_path(const std::filesystem::path& path) { return lower_extension(path) == ".txt"; }

bool is_document_path(const std::filesystem::path& path) {
  static const std::set<std::string> kExtensions = {".doc", ".docx", ".odt", ".pdf", ".rtf"};
  return kExtensions.contains(lower_extension(path));
}

TextsByClass texts_in_folder(const std::string& folder) {
  TextsByClass classes;
  const std::vector<std::filesystem::path> entries = visible_entries(folder);
  for (const std::filesystem::path& entry : entries) {
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(entry, ignored);
    if (!is_folder && !is_text_path(entry)) continue;
    const std::string name = to_utf8((is_folder ? entry.filename() : entry.stem()).string(),
                                     "UTF-8", "the name of " + entry.string());
    if (classes.contains(name)) {
      throw InputError("{} describes the class '{}' twice, the second time in {}", folder, name,
                       entry.filename().string());
    }
    std::vector<std::string>& texts = classes[name];
    for (const auto& file : is_folder ? visible_entries(entry) : std::vector{entry}) {
      if (is_text_path(file)) texts.push_back(read_text_file(file));
    }
  }
  for (const std::filesystem::path& entry : entries) {
    if (is_document_path(entry) && !classes.contains(entry.stem())) {
      throw InputError("{} is not plain text; save it as .txt, or move it away", entry.string());
    }
  }
  return classes;
}

TextsByClass texts_in_table(Table table, EmptyTexts empty) {
  const ColumnPair columns = take_pair_header(table, is_text_heading);
  TextsByClass classes;
  for (const TableRow& row : table.rows) {
    const std::string name = table.required_cell(row, columns.name, "class name");
    if (row[columns.value].empty() && empty == EmptyTexts::kRefuse) {
      throw InputError("{}: the text of '{}' is empty", table.place(row, columns.value), name);
    }
    classes[name].emplace_back(row[columns.value]);
  }
  return classes;
}

nlohmann::json parse_json_with_unique_keys(std::string_view text, const std::string& source) {
  using Json = nlohmann::json;
  std::vector<std::set<std::string>> keys;  // of each open object
  const auto check = [&](int /*depth*/, Json::parse_event_t event, const Json& value) {
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second) {
      throw InputError("{} gives '{}' twice; put several texts in one list", source,
                       value.get<std::string>());
    }
    return true;
  };
  try {
    return Json::parse(text, check);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();  // "[json.exception.NAME] where and why"
    throw InputError("{} is not valid JSON:{}", source, reason.substr(reason.find(']') + 1));
  }
}

void add_json_texts(TextsByClass& classes, const std::string& name, const nlohmann::json& value,
                    const std::string& source) {
  if (trimmed(name).empty()) throw InputError("{} has a class with no name", source);
  std::vector<std::string>& texts = classes[std::string(trimmed(name))];
  // Iterating over a string yields that string, and over null nothing.
  for (const nlohmann::json& text : value) {
    if (!text.is_string() || value.is_object()) {
      throw InputError("{}: '{}' must have a text or a list of texts", source, name);
    }
    texts.push_back(text.get<std::string>());
  }
}

const nlohmann::json* record_field(const nlohmann::json& record, bool (*is_key)(std::string_view)) {
  const nlohmann::json* found = nullptr;
  for (const auto& field : record.items()) {
    if (!is_key(field.key())) continue;
    if (found != nullptr) return nullptr;
    found = &field.value();
  }
  return found;
}

TextsByClass texts_in_json(std::string_view text, const std::string& source) {
  const nlohmann::json root = parse_json_with_unique_keys(text, source);
  if (!root.is_structured()) throw InputError("{} must hold an object or a list", source);
  TextsByClass classes;
  for (const auto& item : root.items()) {
    if (root.is_object()) {
      add_json_texts(classes, item.key(), item.value(), source);
      continue;
    }
    const nlohmann::json* name = record_field(item.value(), is_class_heading);
    const nlohmann::json* texts = record_field(item.value(), is_text_heading);
    if (name == nullptr || texts == nullptr || !(name->is_string() || name->is_number_integer())) {
      throw InputError("{}: record {} (counting from 0) must have one 'class' and one 'text'",
                       source, item.key());
    }
    add_json_texts(classes, name->is_string() ? name->get<std::string>() : name->dump(), *texts,
                   source);
  }
  return classes;
}

Descriptions describe_by_texts(TextsByClass&& classes, const std::string& source,
                               EmptyTexts empty) {
  if (classes.empty()) {
    throw InputError("{} describes no classes; a folder needs a <class>.txt for each", source);
  }
  Descriptions descriptions{.source = source};
  for (auto& [name, texts] : classes) {
    descriptions.names.push_back(name);
    descriptions.texts.push_back(std::move(texts));
  }
  const std::vector<std::string> lacking = classes_with_empty_texts(descriptions);
  if (empty == EmptyTexts::kRefuse && !lacking.empty()) {
    throw InputError(
        "{}: the text of '{}' is empty{}", source, lacking.front(),
        lacking.size() > 1 ? fmt::format(", as are those of {} more", lacking.size() - 1) : "");
  }
  return descriptions;
}

}  // namespace

Descriptions Descriptions::select(const std::vector<Index>& classes) const {
  Descriptions selected{.kind = kind, .source = source, .columns = columns};
  for (const Index i : classes) {
    selected.names.push_back(names[i]);
    if (kind == Kind::kTexts) selected.texts.push_back(texts[i]);
  }
  if (kind != Kind::kTexts) selected.values = values(classes, Eigen::all);
  return selected;
}

Descriptions parse_texts(std::string_view text, const std::string& source, EmptyTexts empty) {
  return describe_by_texts(lower_extension(source) == ".json"
                               ? texts_in_json(text, source)
                               : texts_in_table(parse_table(text, source), empty),
                           source, empty);
}

Descriptions read_texts(const std::string& path, EmptyTexts empty) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    return describe_by_texts(texts_in_folder(path), path, empty);
  }
  return parse_texts(read_text_file(path), path, empty);
}

Descriptions sorted_by_name(const Descriptions& descriptions) {
  std::map<std::string_view, Index> places;
  for (const std::string& name : descriptions.names) {
    if (!places.emplace(name, std::ssize(places)).second) {
      throw InputError("{} describes the class '{}' twice", descriptions.source, name);
    }
  }
  std::vector<Index> order;
  order.reserve(places.size());
  for (const auto& place : places) order.push_back(place.second);
  return descriptions.select(order);
}

Descriptions read_class_features(const std::string& path) {
  NumberTable table = read_number_table(path, RowNames::kRequired, kMaxArrayBytes);
  simplify_numbered_names(table.names);
  return sorted_by_name({.kind = Descriptions::Kind::kFeatures,
                         .source = path,
                         .names = std::move(table.names),
                         .values = std::move(table.values),
                         .columns = std::move(table.columns)});
}

std::vector<std::string> classes_with_empty_texts(const Descriptions& descriptions) {
  const auto is_blank = [](const std::string& text) { return trimmed(text).empty(); };
  std::vector<std::string> names;
  for (size_t i = 0; i < descriptions.texts.size(); ++i) {
    const std::vector<std::string>& texts = descriptions.texts[i];
    if (texts.empty() || std::ranges::any_of(texts, is_blank))
      names.push_back(descriptions.names[i]);
  }
  return names;
}

}  // namespace wac
