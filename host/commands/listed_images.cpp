#include "host/commands/listed_images.h"

#include "host/core/indices.h"

namespace wac {

const std::vector<std::string>& ListedImages::paths() const {
  static const std::vector<std::string> kNone;
  return keys.empty() || keys.front().kind != RowKey::kPhoto ? kNone : keys.front().names;
}

void ListedImages::keep_rows(const std::vector<Index>& rows) {
  if (rows == index_range(0, images.rows())) return;
  images = images.select(rows);
  for (RowKey& key : keys) key.names = pick(key.names, rows);
  if (!own_labels.empty()) own_labels = pick(own_labels, rows);
}

}  // namespace wac
