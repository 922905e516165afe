#include "host/methods/options.h"

#include "host/io/names.h"

namespace wac {
namespace {

Index key_number(std::string_view name) {
  static const NameIndex kIndex([] {
    std::vector<std::string> names;
    for (Options usual; const Key& key : usual.keys()) names.push_back(key.name);
    return names;
  }());
  return kIndex.require(name, "there is no setting");
}

}  // namespace

void Settings::set(std::string_view key, std::string_view value) {
  Options scratch;
  const Key known = scratch.keys()[key_number(key)];
  known.set(value);
  values_[known.name] = known.get();
}

void Settings::assign(std::string_view key_equals_value) {
  const std::size_t equals = key_equals_value.find('=');
  if (equals == std::string::npos)
    throw InputError("'{}' is not of the form KEY=VALUE", key_equals_value);
  set(key_equals_value.substr(0, equals), key_equals_value.substr(equals + 1));
}

Settings Settings::with(const Settings& others) const {
  Settings merged = others;
  merged.values_.insert(values_.begin(), values_.end());
  return merged;
}

std::string Settings::describe() const {
  std::string description;
  for (const auto& [key, value] : values_)
    description += fmt::format("{}{}={}", description.empty() ? "" : " ", key, value);
  return description;
}

Options Options::with(const Settings& settings) const {
  Options changed = *this;
  const Keys keys = changed.keys();
  for (const auto& [key, value] : settings.values()) keys[key_number(key)].set(value);
  return changed;
}

Settings Options::settings() const {
  Settings all;
  for (Options copy = *this; const Key& key : copy.keys()) all.values_[key.name] = key.get();
  return all;
}

}  // namespace wac
