#include "host/io/json_texts.h"

#include <nlohmann/json.hpp>
#include <set>

#include "host/core/error.h"
#include "host/io/headings.h"
#include "host/io/names.h"
#include "host/io/table.h"
#include "host/io/text_file.h"

namespace wac {
namespace {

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

using KeyTest = bool (*)(std::string_view);

// The keys of a record that are `chosen`, or else plain headings, or else other headings.
std::vector<std::string> record_keys(const nlohmann::json& record, const std::string& chosen,
                                     KeyTest is_plain, KeyTest is_heading) {
  std::vector<std::string> keys;
  for (const KeyTest test : {is_plain, is_heading}) {
    for (const auto& field : record.items()) {
      if (chosen.empty() ? test(field.key()) : folded_name(field.key()) == folded_name(chosen)) {
        keys.push_back(field.key());
      }
    }
    if (!keys.empty()) break;
  }
  return keys;
}

void add_json_record(TextsByClass& classes, const nlohmann::json& record, const std::string& source,
                     const std::string& place, const std::string& choice) {
  std::vector<std::string> chosen = split_at(choice, ",");
  chosen.resize(2);
  const auto names = record_keys(record, chosen[0], is_plain_class_heading, is_class_heading);
  const auto texts = record_keys(record, chosen[1], is_plain_text_heading, is_text_heading);
  if (!record.is_object() || names.size() != 1 || texts.size() != 1 ||
      !(record[names[0]].is_string() || record[names[0]].is_number_integer())) {
    throw InputError(
        "{0}: {1} must have one 'class' and one 'text'; choose other keys, or among "
        "several, with {0}:CLASS,TEXT",
        source, place);
  }
  const nlohmann::json& name = record[names[0]];
  const std::string text = name.is_string() ? name.get<std::string>() : name.dump();
  if (choice.empty() && record.size() > 2 && is_taxonomic_class(text)) {
    throw InputError(
        "{0}: {1} has the class '{2}', which may be a rank; choose the key with {0}:KEY", source,
        place, text);
  }
  add_json_texts(classes, text, record[texts[0]], source);
}

}  // namespace

TextsByClass texts_in_json(std::string_view text, const std::string& source,
                           const std::string& choice) {
  TextsByClass classes;
  if (lower_extension(source) != ".json") {
    for (const TableRow& line : parse_lines(text, source).rows) {
      const std::string place = fmt::format("line {}", line.line());
      add_json_record(classes,
                      parse_json_with_unique_keys(line[0], fmt::format("{}, {}", source, place)),
                      source, place, choice);
    }
    return classes;
  }
  const nlohmann::json root = parse_json_with_unique_keys(text, source);
  if (!root.is_structured()) throw InputError("{} must hold an object or a list", source);
  if (root.is_object() && !choice.empty())
    throw InputError("{} is not a list of records, so it has no '{}'", source, choice);
  for (const auto& item : root.items()) {
    if (root.is_object()) {
      add_json_texts(classes, item.key(), item.value(), source);
    } else {
      add_json_record(classes, item.value(), source,
                      fmt::format("record {} (counting from 0)", item.key()), choice);
    }
  }
  return classes;
}

}  // namespace wac
