#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/descriptions/language.h"

namespace wac {

enum class Stemming { kNone, kSnowball };

// Texts as sequences of terms.
struct Corpus {
  std::vector<std::string> terms;                    // sorted bytewise
  std::vector<std::string> spellings;                // per term, its commonest word
  std::vector<std::vector<std::int32_t>> documents;  // term numbers, in the order of the text
};

// Splits UTF-8 texts into words as fold_text() and split_words() do, drops the stop words and
// stems the rest. It runs on all threads, and their number does not change the result.
Corpus tokenize(std::span<const std::string_view> texts, Stemming stemming,
                const Language& language = Language());

}  // namespace wac
