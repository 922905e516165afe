#include "host/io/descriptions.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "host/core/error.h"
#include "host/io/array_file.h"
#include "host/io/headings.h"
#include "host/io/json_texts.h"
#include "host/io/names.h"
#include "host/io/pair_table.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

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

std::string class_named_by(const std::filesystem::path& name, const std::string& path) {
  return to_utf8(name.string(), "UTF-8", "the name of " + path);
}

TextsByClass texts_in_folder(const std::string& folder) {
  TextsByClass classes;
  const std::vector<std::filesystem::path> entries = visible_entries(folder);
  for (const std::filesystem::path& entry : entries) {
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(entry, ignored);
    if (!is_folder && !is_text_path(entry)) continue;
    const std::string name = class_named_by(is_folder ? entry.filename() : entry.stem(), entry);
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

TextsByClass texts_in_table(const Table& table, const std::string& choice) {
  const PairTable pair = text_columns(table, choice);
  TextsByClass classes;
  for (const TableRow& row : pair.columns.rows) {
    const std::string name = table.required_cell(row, pair.name, "class name");
    std::string text;
    for (const Index column : pair.values) {
      text += fmt::format("{}{}", text.empty() ? "" : "\n", row[column]);
    }
    classes[name].push_back(std::move(text));
  }
  return classes;
}

// Whether a .txt file is a table: it has a header, or its lines start with a name and a delimiter.
bool is_table_of_texts(std::string_view text, const std::string& source) {
  if (trimmed(text).empty()) return false;
  constexpr size_t kLongestClassName = 60;
  const Table lines = parse_lines(text, source);
  const auto is_header = [&](Index r) {
    const std::vector<std::string> cells = split_at(lines.rows[r][0], ",;\t\"");
    return std::ranges::any_of(cells, is_class_heading) &&
           std::ranges::any_of(cells, is_text_heading);
  };
  if (find_header(lines, "", is_header)) return true;
  size_t cells = 0;
  size_t clauses = 0;
  for (const TableRow& row : lines.rows) {
    const std::string_view line = row[0];
    const size_t at = std::min(line.find_first_of(",;\t"), line.find(": "));
    if (at > kLongestClassName || at + 1 == line.size()) continue;
    // In prose a space follows a comma, unless it is in a number.
    const bool is_prose = line[at] != '\t' && line.find_first_of(" 0123456789", at) == at + 1;
    cells += is_prose ? 0 : 1;
    clauses += is_prose && std::ranges::count(line.substr(0, at), ' ') < 3 ? 1 : 0;
  }
  if (clauses > 1 && clauses == lines.rows.size()) {
    throw InputError(
        "{} could be one text or a table of several; put a text in a folder, or name a table .csv",
        source);
  }
  return 2 * cells > lines.rows.size();
}

TextsByClass texts_in_file(const Location& location) {
  const std::string& path = location.path;
  const std::string text = read_text_file(path);
  if (is_json_path(path)) return texts_in_json(text, path, location.name);
  if ((is_text_path(path) || lower_extension(path) == ".md") && location.name.empty() &&
      !is_table_of_texts(text, path)) {
    return {{class_named_by(std::filesystem::path(path).stem(), path), {text}}};
  }
  return texts_in_table(parse_table(text, path), location.name);
}

}  // namespace

Descriptions Descriptions::select(const std::vector<Index>& classes) const {
  Descriptions selected{.kind = kind, .source = source, .columns = columns};
  for (const Index i : classes) {
    selected.names.push_back(names[i]);
    if (kind == Kind::kTexts) selected.texts.push_back(texts[i]);
  }
  if (kind != Kind::kTexts && kind != Kind::kNames) selected.values = values(classes, Eigen::all);
  return selected;
}

Descriptions read_texts(const std::string& path) {
  std::error_code ignored;
  const Location place(path);
  Descriptions descriptions{.source = place.path};
  for (auto& [name, texts] : std::filesystem::is_directory(path, ignored) ? texts_in_folder(path)
                                                                          : texts_in_file(place)) {
    descriptions.names.push_back(composed_name(name));
    descriptions.texts.push_back(std::move(texts));
  }
  if (descriptions.names.empty())
    throw InputError("{} describes no classes; a folder needs a <class>.txt for each", place.path);
  return sorted_by_name(descriptions);  // composing may have changed the order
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
