// How a model's values lie in its file's arrays.
#pragma once

#include "host/descriptions/tfidf.h"
#include "host/io/npz.h"

namespace wac {

// Checksums catch accidents. Checks like this one keep a file that was put together wrongly from
// being read out of bounds.
void require_sound(bool is_sound, std::string_view what);

// As <prefix>shape, <prefix>starts, <prefix>columns and <prefix>values.
void save_sparse(NpzWriter& file, const std::string& prefix, const SparseRows& rows);
SparseRows load_sparse(const NpzReader& file, const std::string& prefix, Index rows);

// What follows `prefix` in the names of the members that have it.
std::vector<std::string> members_below(const NpzReader& file, const std::string& prefix);

}  // namespace wac
