#include "host/descriptions/language.h"

#include <libstemmer.h>

#include <algorithm>
#include <memory>

#include "host/core/parallel.h"
#include "host/descriptions/words.h"
#include "host/io/table.h"

namespace wac {
namespace {

constexpr std::pair<std::string_view, std::string_view> kStopWordLists[] = {
#include "stop_words.inc"
};

std::vector<std::string> language_names() { return split_at(language_choices(), "|"); }

}  // namespace

std::string_view language_choices() {
  static const std::string kChoices = [] {
    std::string choices = "english|";
    for (const char** name = sb_stemmer_list(); *name != nullptr; ++name) {
      // Those named for Porter are older stemmers of languages that have another.
      if (const std::string own = *name; own != "english" && !own.ends_with("porter"))
        choices += own + "|";
    }
    return choices + "none";
  }();
  return kChoices;
}

Language::Language(LanguageChoice choice) : name(language_names()[static_cast<int>(choice)]) {
  for (const auto& [language, words] : kStopWordLists) {
    if (language == name) stop_words = split_at(fold_text(words).value_or(""), " ");
  }
  std::ranges::sort(stop_words);
}

bool Language::is_stop_word(std::string_view folded) const {
  return std::ranges::binary_search(stop_words, folded);
}

void Language::keep_content(std::vector<std::string>& folded) const {
  for (std::string& word : folded) {
    const std::size_t apostrophe = word.find('\'');
    if (apostrophe == std::string::npos || is_english()) continue;
    if (apostrophe == 1 || is_stop_word(word.substr(0, apostrophe))) word.erase(0, apostrophe + 1);
  }
  std::erase_if(folded,
                [&](const std::string& word) { return word.size() < 2 || is_stop_word(word); });
}

void Language::stem(std::span<std::string> folded) const {
  if (name == "none") return;
  parallel_ranges(std::ssize(folded), 1024, [&](Index first, Index count) {
    const std::unique_ptr<sb_stemmer, decltype(&sb_stemmer_delete)> stemmer(
        sb_stemmer_new(name.c_str(), "UTF_8"), sb_stemmer_delete);
    if (!stemmer) throw std::bad_alloc();
    for (std::string& word : folded.subspan(first, count)) {
      const sb_symbol* stem = sb_stemmer_stem(
          stemmer.get(), reinterpret_cast<const sb_symbol*>(word.data()), word.size());
      if (stem == nullptr) throw std::bad_alloc();
      word.assign(stem, stem + sb_stemmer_length(stemmer.get()));
    }
  });
}

std::string Language::better_for(std::span<const std::string_view> texts) const {
  constexpr Index kSampledTexts = 32;
  constexpr std::size_t kSampledBytes = 300;
  constexpr Index kFewestHits = 6;
  std::vector<std::string> words;
  for (Index t = 0; t < std::ssize(texts); t += divide_up(std::ssize(texts), kSampledTexts)) {
    const std::string_view start = texts[t].substr(0, texts[t].find(' ', kSampledBytes));
    std::ranges::move(split_at(fold_text(start).value_or(""), " ,.;:()\n"),
                      std::back_inserter(words));
  }
  const auto hits = [&](const Language& language) {
    return std::ranges::count_if(words, [&](auto& word) { return language.is_stop_word(word); });
  };
  // A third or so of the words of prose are stop words, and a tenth of those of terse notes.
  Index most = std::max({2 * hits(*this), std::ssize(words) / 12, kFewestHits - 1});
  std::string best;
  if (stop_words.empty() || 2 * most > std::ssize(words)) return best;
  for (Index number = 0, count = std::ssize(language_names()); number < count; ++number) {
    const Language other(static_cast<LanguageChoice>(number));
    if (const Index own = hits(other); own > most) std::tie(most, best) = std::tie(own, other.name);
  }
  return best;
}

}  // namespace wac
