// Binds the fields of options structs to the names and texts that --set uses.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/view.h"

namespace wac {

// The values that a key takes, beyond what its field's type says.
struct Rule {
  double least = -HUGE_VAL;
  bool takes_least = true;
  std::string_view choices;  // of an enumeration, in the order of its values, separated by '|'
};
constexpr Rule kPositive{0, false};
constexpr Rule kNonNegative{0};
constexpr Rule one_of(std::string_view choices) { return {.choices = choices}; }

struct Key {
  std::string name;
  std::string meaning;
  std::string_view choices;
  std::function<std::string()> get;
  std::function<void(std::string_view)> set;  // an InputError for a value that it cannot take
};

// They refer to the fields, so they must not outlive the struct.
class Keys : public std::vector<Key> {
 public:
  // The field is a double, an Index, a bool, an enumeration or a string. If it is an optional of
  // one, "auto" leaves it empty.
  template <class Field>
  void add(const std::string& name, Field& field, std::string meaning, Rule rule = {}) {
    if (std::is_same_v<Field, bool> || std::is_same_v<Field, std::optional<bool>>)
      rule.choices = "false|true";
    push_back({name, std::move(meaning), rule.choices, [&field, rule] { return show(field, rule); },
               [name, &field, rule](std::string_view text) { parse(name, text, rule, field); }});
  }

 private:
  static double parse_number(std::string_view name, std::string_view text, Rule rule, bool whole);
  static std::string choice(std::string_view choices, Index number);

  template <class T>
  static std::string show(const T& value, Rule rule) {
    if constexpr (requires { value.has_value(); }) {
      return value ? show(*value, rule) : "auto";
    } else if constexpr (std::is_enum_v<T>) {
      return choice(rule.choices, static_cast<Index>(value));
    } else {
      return fmt::format("{}", value);
    }
  }

  template <class T>
  static void parse(std::string_view name, std::string_view text, Rule rule, T& value) {
    if constexpr (requires { value.has_value(); }) {
      text == "auto" ? value.reset() : parse(name, text, rule, value.emplace());
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = text;
    } else {
      value = static_cast<T>(parse_number(name, text, rule, std::is_same_v<T, Index>));
    }
  }
};

}  // namespace wac
