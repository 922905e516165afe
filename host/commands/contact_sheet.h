#pragma once

#include "host/core/monitor.h"
#include "host/model/predict.h"

namespace wac {

// One self-contained HTML page of the photos, grouped by predicted class, surest first.
std::string contact_sheet(const std::vector<std::string>& paths,
                          const std::vector<std::string>& classes,
                          const std::vector<Prediction>& predictions, bool scores_are_probabilities,
                          Monitor& monitor);

}  // namespace wac
