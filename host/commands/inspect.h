#pragma once

#include <nlohmann/json_fwd.hpp>

#include "host/device/context.h"

namespace wac {

// What each model, folder or file holds and what is wrong with it, by path. Of several inputs that
// name classes, it also tells which classes they share.
nlohmann::ordered_json inspect(const Context& context, const std::vector<std::string>& paths);

}  // namespace wac
