#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace wac {

// Numbers distinct strings from 0, in the order they are first added. They must outlive it.
class Numbering {
 public:
  std::int32_t add(std::string_view string) {
    const auto [entry, is_new] = numbers_.try_emplace(string, size());
    if (is_new) strings_.push_back(string);
    return entry->second;
  }

  std::optional<std::int32_t> find(std::string_view string) const {
    const auto entry = numbers_.find(string);
    return entry == numbers_.end() ? std::nullopt : std::optional(entry->second);
  }

  std::int32_t size() const { return static_cast<std::int32_t>(strings_.size()); }
  const std::vector<std::string_view>& strings() const { return strings_; }

 private:
  tsl::robin_map<std::string_view, std::int32_t> numbers_;
  std::vector<std::string_view> strings_;
};

}  // namespace wac
