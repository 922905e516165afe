#include "host/descriptions/words.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace wac {
namespace {

constexpr std::string_view kSortedStopWords[] = {
#include "stop_words.inc"
};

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

const std::uint8_t* utf8_bytes(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

// A separator is added at the end, so that every other character has a successor.
std::vector<Character> characters_of(std::string_view text) {
  std::vector<Character> characters;
  characters.reserve(text.size() + 1);
  for (std::size_t at = 0; at < text.size();) {
    std::int32_t code_point = 0;
    const auto length = utf8proc_iterate(utf8_bytes(text) + at, text.size() - at, &code_point);
    characters.push_back({kind_of_character(code_point), at});
    at += std::max<utf8proc_ssize_t>(length, 1);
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

std::int32_t with_plain_apostrophe(std::int32_t code_point, void* /*context*/) {
  constexpr std::u32string_view kApostrophes = U"\u2018\u2019\u02bc";
  return kApostrophes.find(code_point) == std::u32string_view::npos ? code_point : '\'';
}

}  // namespace

std::optional<std::string> fold_text(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    std::string lower(text);
    for (char& byte : lower) byte += byte >= 'A' && byte <= 'Z' ? 'a' - 'A' : 0;
    return lower;
  }
  constexpr auto kNfkcCasefold = static_cast<utf8proc_option_t>(
      UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  std::uint8_t* folded = nullptr;
  const auto length = utf8proc_map_custom(utf8_bytes(text), text.size(), &folded, kNfkcCasefold,
                                          with_plain_apostrophe, nullptr);
  const std::unique_ptr<std::uint8_t, decltype(&std::free)> owner(folded, std::free);
  if (length < 0) return std::nullopt;
  return std::string(folded, folded + length);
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

bool is_stop_word(std::string_view word) {
  return std::ranges::binary_search(kSortedStopWords, word);
}

}  // namespace wac
