#pragma once

#include "host/io/npz.h"
#include "host/model/manifest.h"

namespace wac {

// Completes a model of format 1, once it has what that format shares with the current one: its
// manifest's values, names, classifiers, image map and learnt arrays.
void migrate_format_1(const NpzReader& file, const Json& manifest, Model& model);

}  // namespace wac
