#pragma once

#include "host/commands/sources.h"

namespace wac {

// Saves `features`, `labels`, `paths` and `encoder` as an .npz file that load_images() reads back.
void save_embedding(const LoadedImages& photos, const std::string& path);

// The encoder that such a file names, as JSON. Empty for any other location.
std::string encoder_of_embedding(const std::string& location);

}  // namespace wac
