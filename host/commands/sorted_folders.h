// Photos sorted into a folder per class, as symbolic links. The originals are not touched.
#pragma once

#include "host/commands/verdicts.h"

namespace wac {

// An InputError unless the photos exist, and `folder` is new or empty and not among them.
void check_sorting(const std::string& folder, const std::string& photo_folder,
                   const std::vector<std::string>& paths);

void sort_into(const std::string& folder, const std::vector<std::string>& paths,
               const Legend& legend, const std::vector<Verdict>& verdicts);

}  // namespace wac
