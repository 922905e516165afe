#pragma once

#include "host/commands/listed_images.h"
#include "host/core/monitor.h"
#include "host/io/labels.h"

namespace wac {

// A class name for each image, from `location`. Where both name their rows they are paired by name,
// and images with no label leave `images` with a warning. `classes` names numbered labels.
std::vector<std::string> label_images(ListedImages& images, const std::string& location,
                                      const ClassList& classes, Monitor& monitor);

}  // namespace wac
