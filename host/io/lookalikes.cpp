#include "host/io/lookalikes.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace wac {
namespace {

std::string without_accents(std::string_view name) {
  std::uint8_t* plain = nullptr;
  const auto length =
      utf8proc_map(reinterpret_cast<const std::uint8_t*>(name.data()), std::ssize(name), &plain,
                   static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK));
  const std::unique_ptr<void, void (*)(void*)> owner(plain, std::free);
  return length < 0 ? std::string(name) : std::string(plain, plain + length);
}

std::vector<size_t> variant_hashes(std::string_view name) {
  // One letter is all that tells "cat" from "bat", or "type a" from "type b".
  constexpr size_t kShortestName = 6;
  constexpr size_t kShortestWord = 3;
  constexpr size_t kLongestName = 200;
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";

  const std::string plain = without_accents(name.substr(0, kLongestName));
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
