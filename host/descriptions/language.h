#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wac {

// A place in language_choices().
enum class LanguageChoice { kEnglish };

// "english|arabic|...|none": those that Snowball stems, and one for any other.
std::string_view language_choices();

// How the words of texts become terms.
struct Language {
  explicit Language(LanguageChoice choice = LanguageChoice::kEnglish);

  bool is_english() const { return name == "english"; }
  bool is_stop_word(std::string_view folded) const;
  // Drops the stop words, and those that an apostrophe joins to the next word, as in "l'aile".
  void keep_content(std::vector<std::string>& folded) const;
  void stem(std::span<std::string> folded) const;
  // The name of another language whose stop words plainly suit the texts better; otherwise empty.
  std::string better_for(std::span<const std::string_view> texts) const;

  std::string name;
  std::vector<std::string> stop_words;  // folded and sorted; none if Snowball has no list
};

}  // namespace wac
