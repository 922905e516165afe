// Tables that give each class a text or a group.
#pragma once

#include "host/io/columns.h"

namespace wac {

struct PairTable {
  Columns columns;
  Index name = 0;
  std::vector<Index> values{1};  // several only if they were chosen
};

// `choice` is empty, the heading of the classes, or that and the values' after commas.
PairTable text_columns(const Table& table, const std::string& choice);
PairTable group_columns(const Table& table, const std::string& choice);

}  // namespace wac
