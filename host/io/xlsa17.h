#pragma once

#include <string>
#include <vector>

#include "host/io/array.h"
#include "host/io/descriptions.h"

namespace wac {

// A benchmark of Xian, Lampert, Schiele and Akata (2017), with its own splits.
struct Xlsa17 {
  Array features;                   // a row per image
  std::vector<std::string> labels;  // a class name per image
  Descriptions attributes;          // sorted by name
  // Rows from 0. No row is in two lists, and no class of test_unseen is in the others.
  std::vector<Index> trainval;
  std::vector<Index> test_seen;
  std::vector<Index> test_unseen;
};

// The file of splits that `path` is, or the folder's att_splits.mat, or else its sent_splits.mat.
std::string xlsa17_splits(const std::string& path);

// Reads that file, and res101.mat beside it.
Xlsa17 read_xlsa17(const std::string& path, Index memory_limit);

}  // namespace wac
