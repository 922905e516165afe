// One suite that every back end must pass. It needs no test framework, so `wac selftest` runs it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/backend.h"

namespace wac {

struct ConformanceCase {
  std::string name;                   // letters, digits and underscores
  std::function<void(Backend&)> run;  // throws on a mismatch
};

std::vector<ConformanceCase> conformance_cases();

}  // namespace wac
