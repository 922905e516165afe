// Texts are first cut, at ASCII spaces and punctuation, into chunks that are only hashed. Unicode
// and stemming then cost one visit per distinct chunk instead of one per occurrence.
#include "host/descriptions/corpus.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "host/core/error.h"
#include "host/core/parallel.h"
#include "host/descriptions/numbering.h"
#include "host/descriptions/words.h"

namespace wac {
namespace {

using NumberLists = std::vector<std::vector<std::int32_t>>;

constexpr Index kWordsPerTask = 1024;

constexpr auto kIsChunkByte = [] {
  std::array<bool, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    table[byte] = byte >= 0x80 || byte == '\'' || (byte >= '0' && byte <= '9') ||
                  (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z');
  }
  return table;
}();

struct ChunkedTexts {
  Numbering chunks;
  std::vector<Index> counts;  // per chunk
  NumberLists documents;
};

struct SplitChunks {
  std::vector<std::string> words;  // each once
  std::vector<Index> counts;       // per word
  NumberLists words_of_chunk;
};

ChunkedTexts chunk_serially(std::span<const std::string_view> texts) {
  const auto is_inside = [](unsigned char byte) { return kIsChunkByte[byte]; };
  ChunkedTexts chunked;
  std::vector<std::int32_t> document;
  for (const std::string_view text : texts) {
    document.clear();
    const auto* end = text.begin();
    for (const auto* start = end;
         (start = std::find_if(end, text.end(), is_inside)) != text.end();) {
      end = std::find_if_not(start, text.end(), is_inside);
      document.push_back(chunked.chunks.add({start, end}));
    }
    chunked.counts.resize(chunked.chunks.size());
    for (const std::int32_t chunk : document) ++chunked.counts[chunk];
    chunked.documents.push_back(document);
  }
  return chunked;
}

// Chunks are numbered by first occurrence, however the texts are shared among threads.
ChunkedTexts chunk_texts(std::span<const std::string_view> texts) {
  const Index share = std::max<Index>(divide_up(std::ssize(texts), thread_count()), 1);
  std::vector<ChunkedTexts> parts(divide_up(std::ssize(texts), share));
  parallel_ranges(std::ssize(texts), share, [&](Index first, Index count) {
    parts[first / share] = chunk_serially(texts.subspan(first, count));
  });

  ChunkedTexts all;
  NumberLists renumbered(parts.size());
  for (std::size_t p = 0; p < parts.size(); ++p) {
    for (std::int32_t chunk = 0; chunk < parts[p].chunks.size(); ++chunk) {
      renumbered[p].push_back(all.chunks.add(parts[p].chunks.strings()[chunk]));
      all.counts.resize(all.chunks.size());
      all.counts[renumbered[p].back()] += parts[p].counts[chunk];
    }
  }
  all.documents.resize(texts.size());
  parallel_for(std::ssize(texts), [&](Index text) {
    all.documents[text] = std::move(parts[text / share].documents[text % share]);
    for (std::int32_t& chunk : all.documents[text]) chunk = renumbered[text / share][chunk];
  });
  return all;
}

std::vector<std::string> content_words(const ChunkedTexts& chunked, Index chunk,
                                       const Language& language) {
  const std::optional<std::string> folded = fold_text(chunked.chunks.strings()[chunk]);
  if (!folded) {
    const auto culprit = std::ranges::find_if(
        chunked.documents, [&](const auto& text) { return std::ranges::count(text, chunk) > 0; });
    throw InputError("text {} of {} is not UTF-8", culprit - chunked.documents.begin() + 1,
                     chunked.documents.size());
  }
  std::vector<std::string> words = split_words(*folded);
  language.keep_content(words);
  return words;
}

SplitChunks split_chunks(const ChunkedTexts& chunked, const Language& language) {
  std::vector<std::vector<std::string>> spelt(chunked.chunks.size());
  parallel_ranges(std::ssize(spelt), kWordsPerTask, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) spelt[i] = content_words(chunked, i, language);
  });

  SplitChunks split{.words_of_chunk = NumberLists(spelt.size())};
  Numbering words;
  for (std::size_t chunk = 0; chunk < spelt.size(); ++chunk) {
    for (const std::string& word : spelt[chunk]) {
      const std::int32_t number = words.add(word);
      split.words_of_chunk[chunk].push_back(number);
      split.counts.resize(words.size());
      split.counts[number] += chunked.counts[chunk];
    }
  }
  split.words.assign(words.strings().begin(), words.strings().end());
  return split;
}

// Fills in the corpus's terms and spellings, and returns the term of each word.
std::vector<std::int32_t> list_terms(const SplitChunks& split,
                                     const std::vector<std::string>& stems, Corpus& corpus) {
  std::vector<std::int32_t> order(stems.size());
  std::iota(order.begin(), order.end(), 0);
  // By stem, then the commonest word first.
  std::ranges::sort(order, [&](std::int32_t a, std::int32_t b) {
    return std::tie(stems[a], split.counts[b], split.words[a]) <
           std::tie(stems[b], split.counts[a], split.words[b]);
  });

  std::vector<std::int32_t> term_of_word(stems.size());
  for (const std::int32_t word : order) {
    if (corpus.terms.empty() || corpus.terms.back() != stems[word]) {
      corpus.terms.push_back(stems[word]);
      corpus.spellings.push_back(split.words[word]);
    }
    term_of_word[word] = std::ssize(corpus.terms) - 1;
  }
  return term_of_word;
}

}  // namespace

Corpus tokenize(std::span<const std::string_view> texts, Stemming stemming,
                const Language& language) {
  ChunkedTexts chunked = chunk_texts(texts);
  const SplitChunks split = split_chunks(chunked, language);
  std::vector<std::string> stems = split.words;
  if (stemming == Stemming::kSnowball) language.stem(stems);
  Corpus corpus{.documents = std::move(chunked.documents)};
  const std::vector<std::int32_t> term_of_word = list_terms(split, stems, corpus);
  parallel_for(std::ssize(texts), [&](Index text) {
    std::vector<std::int32_t> terms;
    terms.reserve(corpus.documents[text].size());
    for (const std::int32_t chunk : corpus.documents[text]) {
      for (const std::int32_t word : split.words_of_chunk[chunk]) {
        terms.push_back(term_of_word[word]);
      }
    }
    corpus.documents[text] = std::move(terms);
  });
  return corpus;
}

}  // namespace wac
