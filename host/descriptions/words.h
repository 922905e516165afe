// What counts as a word.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wac {

// The text in Unicode's NFKC form, case-folded, with plain apostrophes and without invisible
// characters such as soft hyphens. Nothing if it is not UTF-8.
std::optional<std::string> fold_text(std::string_view text);

// The words of a folded text: runs of letters and digits, with any apostrophes inside them but
// no possessive 's. Those of one character or with no letter are dropped. Chinese, Japanese and
// Korean give each pair of adjacent characters instead, or a character that stands alone.
std::vector<std::string> split_words(std::string_view folded);

}  // namespace wac
