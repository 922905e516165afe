#include "host/io/lookalikes.h"

#include <algorithm>

#include "host/io/utf8.h"

namespace wac {
namespace {

std::vector<size_t> variant_hashes(std::string_view name) {
  // One letter is all that tells "cat" from "bat", or "type a" from "type b".
  constexpr size_t kShortestName = 6;
  constexpr size_t kShortestWord = 3;
  constexpr size_t kLongestName = 200;
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";

  name = name.substr(0, kLongestName);
  const std::string plain =
      normal_form(name, UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK).value_or(std::string(name));
  std::vector<size_t> hashes;
  const auto add = [&](std::string variant) {
    std::erase(variant, ' ');
    hashes.push_back(std::hash<std::string>()(variant));
  };
  add(plain);
  for (const auto& [plural, singular] : {std::pair{"s", ""}, {"es", ""}, {"ies", "y"}}) {
    const std::string_view ending = plural;
    if (plain.ends_with(ending) && plain.size() >= ending.size() + kShortestWord) {
      add(plain.substr(0, plain.size() - ending.size()) + singular);
    }
  }
  if (plain.size() < kShortestName) return hashes;
  for (size_t start = 0, end = 0; start < plain.size(); start = end + 1) {
    end = std::min(plain.find_first_not_of(kLetters, start), plain.size());
    if (end - start < kShortestWord) continue;
    for (size_t at = start; at < end; ++at) add(std::string(plain).erase(at, 1));
  }
  return hashes;
}

}  // namespace

Lookalikes::Lookalikes(const std::vector<std::string>& names) {
  for (Index i = 0; i < std::ssize(names); ++i) {
    for (const size_t hash : variant_hashes(names[i])) variants_.emplace_back(hash, i);
  }
  std::ranges::sort(variants_);
}

std::vector<Index> Lookalikes::of(std::string_view name) const {
  std::vector<Index> found;
  for (const size_t hash : variant_hashes(name)) {
    for (auto at = std::ranges::lower_bound(variants_, std::pair{hash, Index{0}});
         at != variants_.end() && at->first == hash; ++at) {
      found.push_back(at->second);
    }
  }
  return found;
}

}  // namespace wac
