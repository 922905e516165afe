#pragma once

#include "host/commands/listed_images.h"
#include "host/io/npz.h"

namespace wac {

// Saves `features`, `labels`, `paths` and `encoder` as an .npz file that list_images() reads back.
void save_embedding(const ListedImages& photos, const std::string& path);

// Adds `paths`, if the images have them, so that the file's rows can be joined by name.
void add_paths(NpzWriter& file, const ListedImages& images);

// Sets the encoder and the labels, if `location` is such a file or its `features`.
void read_embedding_facts(const std::string& location, ListedImages& images);

}  // namespace wac
