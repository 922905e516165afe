#pragma once

#include "host/methods/method.h"

namespace wac {

// The grids to search, one after another: the weights of the kinds of description, if there are
// several, and the method's own. Keys that are `fixed`, or that would change nothing, are left out.
std::vector<Grid> search_plan(const Method& method, const Options& options, const Settings& fixed,
                              const ClassViews& seen);

// Tries every combination of each grid on the rehearsal's class folds, and keeps the best by
// `tune_for`. The ranks divide the folds.
Settings tune(const Context& context, Rehearsal& rehearsal, const Options& options,
              const std::vector<Grid>& plan);

}  // namespace wac
