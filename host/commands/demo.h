#pragma once

#include "host/device/context.h"

namespace wac {

struct DemoClass {
  std::string name;
  std::string description;
  Index pictures = 0;
  Index recognised = 0;
};

// Makes a synthetic field guide in `folder`, trains on its pictured classes, writes the others
// from their text, and classifies pictures of those. The page index.html shows the result.
std::vector<DemoClass> run_demo(const Context& context, const std::string& folder);

}  // namespace wac
