#pragma once

#include <string>

#include "host/core/matrix.h"
#include "host/core/monitor.h"
#include "host/descriptions/corpus.h"

namespace wac {

// Per document, the sum of its words' vectors, each scaled to unit length and counted as often as
// it occurs. Inner products of these rows are the distributional semantic kernel (Eq. 16).
// `path` is a word2vec or GloVe file, text or binary, plain or gzipped; only needed words are held.
// A word takes the entry spelt exactly like it, or else the first that folds to it. Words with no
// entry are left out, so a row may be all zero; a file that has none of them is an InputError.
Matrix sum_word_vectors(const Corpus& unstemmed, const std::string& path, Monitor& monitor);

}  // namespace wac
