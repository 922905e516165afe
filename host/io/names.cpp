#include "host/io/names.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <numeric>

#include "host/core/error.h"
#include "host/io/lookalikes.h"
#include "host/io/number_text.h"
#include "host/io/utf8.h"

namespace wac {
namespace {

// Levenshtein's distance, over bytes.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    size_t diagonal = costs[0]++;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t substitution = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = costs[j];
      costs[j] = std::min({substitution, costs[j] + 1, costs[j - 1] + 1});
    }
  }
  return costs.back();
}

// A folded name as its words and the number before them.
struct LooseName {
  explicit LooseName(std::string_view name) : words(folded_name(name)) {
    if (parse_number(words)) return;
    const size_t dot = words.find_first_not_of("0123456789");
    if (dot > 0 && dot != std::string::npos && words[dot] == '.') {
      const size_t start = words.find_first_not_of(' ', dot + 1);
      if (start != std::string::npos && (words[start] < '0' || words[start] > '9')) {
        number = parse_number(words.substr(0, dot));
        words.erase(0, start);
      }
    }
    // Elsewhere than between two words a sign has meaning: "C++", "CD4- cell", "level -1".
    const auto is_in_word = [&](size_t at) {
      return std::string_view(" +-").find(words[at]) == std::string_view::npos;
    };
    for (size_t at = 1; at + 1 < words.size(); ++at) {
      if (!is_in_word(at) && is_in_word(at - 1) && is_in_word(at + 1)) words[at] = ' ';
    }
  }

  bool contradicts(const LooseName& other) const {
    return number && other.number && number != other.number;
  }

  std::string words;
  std::optional<double> number;
};

// Whether headings are one stem and a running number, as f0, f1, ... and V1, V2, ... are.
bool only_count(std::vector<std::string> headings) {
  const std::string stem = headings[0].substr(0, headings[0].find_last_not_of("0123456789") + 1);
  for (std::string& heading : headings) {
    if (!heading.starts_with(stem)) return false;
    heading.erase(0, stem.size());
  }
  return counts_up(headings);
}

}  // namespace

std::string folded_name(std::string_view name) {
  std::string letters(name);
  // These are what a word processor makes of ' and -.
  if (!is_ascii(name))
    letters = normal_form(name, kNfkcCasefold, U"\u2018\u2019\u2010\u2011\u2013", "''---")
                  .value_or(letters);
  std::string folded;
  for (const char c : letters) {
    if (c != ' ' && c != '_') {
      folded += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    } else if (!folded.empty() && folded.back() != ' ') {
      folded += ' ';
    }
  }
  if (folded.ends_with(' ')) folded.pop_back();
  return folded;
}

std::string spoken_name(std::string_view name) {
  const size_t digits = name.find_first_not_of("0123456789");
  if (digits >= 2 && digits < name.size() - 1 && (name[digits] == '_' || name[digits] == '-') &&
      std::isalpha(static_cast<unsigned char>(name[digits + 1])) != 0) {
    name.remove_prefix(digits + 1);
  }
  const bool may_run_words_together = name.find_first_of(" _") == std::string_view::npos;
  std::string spaced;
  for (const char c : name) {
    if (may_run_words_together && c >= 'A' && c <= 'Z' && !spaced.empty() && spaced.back() >= 'a' &&
        spaced.back() <= 'z')
      spaced += ' ';
    spaced += c;
  }
  return LooseName(spaced).words;
}

std::string composed_name(const std::string& name) {
  return is_ascii(name) ? name
                        : normal_form(name, kNfc, U"\u00A0\u2007\u202F", "   ").value_or(name);
}

std::string quoted_list(const std::vector<std::string>& names) {
  constexpr size_t kShown = 5;
  const size_t shown = std::min(names.size(), kShown);
  std::string text;
  for (size_t i = 0; i < shown; ++i) {
    text += fmt::format("{}'{}'", i == 0 ? "" : i + 1 == names.size() ? " and " : ", ", names[i]);
  }
  return shown == names.size() ? text : fmt::format("{} and {} more", text, names.size() - shown);
}

struct NameIndex::LazyLookalikes {
  std::once_flag is_built;
  std::unique_ptr<Lookalikes> index;
};

NameIndex::NameIndex(std::vector<std::string> names)
    : names_(std::move(names)), lookalikes_(std::make_shared<LazyLookalikes>()) {
  for (Index i = 0; i < std::ssize(names_); ++i) {
    if (!exact_.emplace(names_[i], i).second) continue;
    folded_[folded_name(names_[i])].push_back(i);
    loose_[LooseName(names_[i]).words].push_back(i);
  }
}

std::vector<Index> NameIndex::matches(std::string_view name) const {
  if (const auto exact = exact_.find(name); exact != exact_.end()) return {exact->second};
  if (const auto same = folded_.find(folded_name(name)); same != folded_.end()) return same->second;
  const LooseName loose(name);
  const auto similar = loose_.find(loose.words);
  if (similar == loose_.end()) return {};
  std::vector<Index> found = similar->second;
  std::erase_if(found, [&](Index i) { return loose.contradicts(LooseName(names_[i])); });
  return found;
}

std::optional<Index> NameIndex::find(std::string_view name) const {
  const std::vector<Index> found = matches(name);
  if (found.empty()) return std::nullopt;
  if (found.size() == 1) return found.front();
  std::string candidates;
  for (const Index i : found) {
    candidates += fmt::format("{}'{}'", candidates.empty() ? "" : " or ", names_[i]);
  }
  throw InputError("the name '{}' is ambiguous: it could be {}", name, candidates);
}

std::optional<Index> NameIndex::find_lookalike(std::string_view name) const {
  std::call_once(lookalikes_->is_built, [&] {
    std::vector<std::string> words;
    words.reserve(names_.size());
    for (const std::string& own : names_) words.push_back(LooseName(own).words);
    lookalikes_->index = std::make_unique<Lookalikes>(words);
  });
  const LooseName loose(name);
  const std::vector<Index> same = matches(name);
  for (const Index i : lookalikes_->index->of(loose.words)) {
    if (std::ranges::count(same, i) == 0 && !loose.contradicts(LooseName(names_[i]))) return i;
  }
  return std::nullopt;
}

std::string NameIndex::nearest(std::string_view name) const {
  const std::string folded = folded_name(name);
  // A name that holds the other, as "013.Bobolink" holds "Bobolink", beats any that does not.
  std::vector<std::pair<bool, size_t>> distances;
  for (const std::string& candidate : names_) {
    const std::string other = folded_name(candidate);
    const auto [shorter, longer] = std::ranges::minmax(folded, other, {}, &std::string::size);
    const bool is_part = shorter.size() >= 4 && longer.find(shorter) != std::string::npos;
    const size_t edits = edit_distance(folded, other);
    distances.emplace_back(!is_part && edits > 2, edits);
  }
  return names_.empty() ? "" : names_[std::ranges::min_element(distances) - distances.begin()];
}

void NameIndex::refuse(const std::vector<std::string_view>& missing,
                       std::string_view complaint) const {
  constexpr size_t kShown = 20;
  std::string text;
  for (size_t i = 0; i < std::min(missing.size(), kShown); ++i) {
    text += fmt::format("{}'{}'", i == 0 ? "" : ". Likewise ", missing[i]);
    if (!names_.empty()) text += fmt::format("; the nearest is '{}'", nearest(missing[i]));
  }
  if (missing.size() > kShown) text += fmt::format(". Likewise {} more", missing.size() - kShown);
  throw InputError("{} {}", complaint, text);
}

Index NameIndex::require(std::string_view name, std::string_view complaint) const {
  if (const std::optional<Index> found = find(name)) return *found;
  refuse({name}, complaint);
}

std::vector<Index> NameIndex::require_all(const std::vector<std::string>& names,
                                          std::string_view complaint) const {
  std::unordered_map<std::string_view, Index> known;
  std::unordered_map<Index, std::string_view> numbered_spelling;
  std::vector<std::string_view> missing;
  std::vector<Index> places;
  places.reserve(names.size());
  for (const std::string& name : names) {
    const auto [entry, is_new] = known.try_emplace(name);
    if (is_new) {
      entry->second = find(name).value_or(-1);
      if (entry->second < 0) {
        missing.emplace_back(name);
      } else if (const LooseName loose(name); loose.number) {
        const std::string_view other = numbered_spelling.emplace(entry->second, name).first->second;
        if (loose.contradicts(LooseName(other))) {
          throw InputError("'{}' and '{}' are different classes, but both match '{}'", other, name,
                           names_[entry->second]);
        }
      }
    }
    places.push_back(entry->second);
  }
  if (!missing.empty()) refuse(missing, complaint);
  return places;
}

bool share_a_name(const std::vector<std::string>& some, const std::vector<std::string>& others) {
  const NameIndex index(some);
  return std::ranges::any_of(others,
                             [&](const std::string& name) { return index.find(name).has_value(); });
}

std::vector<Index> match_columns(const std::vector<std::string>& wanted,
                                 const std::vector<std::string>& given, const std::string& source) {
  if (wanted.empty() || given.empty() || wanted == given) return {};
  if (wanted.size() == given.size() && only_count(wanted) && only_count(given)) return {};
  const NameIndex index(given);
  std::vector<Index> places;
  std::vector<bool> is_taken(given.size());
  std::vector<std::string> missing;
  for (const std::string& heading : wanted) {
    const std::optional<Index> place = index.find(heading);
    if (!place || is_taken[*place]) {
      missing.push_back(heading);
      continue;
    }
    is_taken[*place] = true;
    places.push_back(*place);
  }
  std::vector<std::string> unknown;
  for (size_t i = 0; i < given.size(); ++i) {
    if (!is_taken[i]) unknown.push_back(given[i]);
  }
  if (!missing.empty() || !unknown.empty()) {
    throw InputError(
        "{} does not have the expected columns: {}{}{}; columns with no headings go by their order",
        source, missing.empty() ? "" : "it lacks " + quoted_list(missing),
        missing.empty() || unknown.empty() ? "" : ", and ",
        unknown.empty() ? "" : "it has the unknown or repeated " + quoted_list(unknown));
  }
  return std::ranges::is_sorted(places) ? std::vector<Index>() : places;
}

}  // namespace wac
