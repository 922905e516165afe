#pragma once

#include "host/commands/listed_images.h"
#include "host/commands/verdicts.h"

namespace wac {

// One HTML page of thumbnails by class, the doubtful first. Each links to its photo, from `path`.
void save_contact_sheet(const std::string& path, const ListedImages& photos, const Legend& legend,
                        const std::vector<Verdict>& verdicts, Monitor& monitor);

}  // namespace wac
