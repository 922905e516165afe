#include "host/descriptions/words.h"

#include <algorithm>

#include "host/io/utf8.h"

namespace wac {
namespace {

enum class CharacterKind { kLetter, kEastAsian, kDigit, kMark, kApostrophe, kSeparator };

struct Character {
  CharacterKind kind;
  std::size_t start;
};

CharacterKind kind_of_character(std::int32_t code_point) {
  switch (utf8proc_category(code_point)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
      return utf8proc_charwidth(code_point) == 2 ? CharacterKind::kEastAsian
                                                 : CharacterKind::kLetter;
    case UTF8PROC_CATEGORY_ND:
      return CharacterKind::kDigit;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
      return CharacterKind::kMark;
    default:
      return code_point == '\'' ? CharacterKind::kApostrophe : CharacterKind::kSeparator;
  }
}

// A separator is added at the end, so that every other character has a successor.
std::vector<Character> characters_of(std::string_view text) {
  std::vector<Character> characters;
  characters.reserve(text.size() + 1);
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t start = text.size() - rest.size();
    characters.push_back({kind_of_character(take_character(rest)), start});
  }
  characters.push_back({CharacterKind::kSeparator, text.size()});
  return characters;
}

bool starts_word(const Character& character) {
  return character.kind == CharacterKind::kLetter || character.kind == CharacterKind::kDigit;
}

bool continues_word(const Character* character) {
  return starts_word(*character) || character->kind == CharacterKind::kMark ||
         (character->kind == CharacterKind::kApostrophe && starts_word(character[1]));
}

}  // namespace

std::optional<std::string> fold_text(std::string_view text) {
  if (!is_ascii(text)) return normal_form(text, kNfkcCasefold, U"\u2018\u2019\u02bc", "'''");
  std::string lower(text);
  for (char& byte : lower) byte += byte >= 'A' && byte <= 'Z' ? 'a' - 'A' : 0;
  return lower;
}

std::vector<std::string> split_words(std::string_view folded) {
  const std::vector<Character> characters = characters_of(folded);
  const auto between = [&](const Character* first, const Character* end) {
    return folded.substr(first->start, end->start - first->start);
  };
  const auto is_letter = [](const Character& c) { return c.kind == CharacterKind::kLetter; };

  std::vector<std::string> words;
  for (const Character* next = characters.data(); next != &characters.back();) {
    const Character* first = next++;
    if (first->kind == CharacterKind::kEastAsian) {
      if (next->kind != CharacterKind::kEastAsian) words.emplace_back(between(first, next));
      for (; next->kind == CharacterKind::kEastAsian; ++next) {
        words.emplace_back(between(next - 1, next + 1));
      }
    } else if (starts_word(*first)) {
      while (continues_word(next)) ++next;
      const Character* end = between(first, next).ends_with("'s") ? next - 2 : next;
      if (end - first > 1 && std::any_of(first, end, is_letter)) {
        words.emplace_back(between(first, end));
      }
    }
  }
  return words;
}

}  // namespace wac
