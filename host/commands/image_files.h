// Arrays with a row per image, and how several of them are joined.
#pragma once

#include "host/commands/listed_images.h"
#include "host/core/monitor.h"

namespace wac {

// kColumns: they are kinds of feature of the same images. kRows: they hold different images.
enum class Join { kRows, kColumns };

// With no `join`, files that `embed` made with one encoder from different photos are joined by
// rows, and others by columns. Columns pair their rows by name where both have names.
ListedImages open_image_files(const std::vector<std::string>& locations, Images::Kind kind,
                              std::optional<Join> join, Index memory_limit, Monitor& monitor);

}  // namespace wac
