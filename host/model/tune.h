#pragma once

#include "host/methods/method.h"
#include "host/model/context.h"

namespace wac {

// The seen classes, ready for a method.
struct SeenClasses {
  Images images;
  Labels labels;
  ClassViews views;
};

// Maps images as the settings and the plan say. It fits the map, so it reads a sample of them.
std::unique_ptr<ImageSpace> make_image_space(const Context& context, const Images& images,
                                             const Labels& labels, const Settings& settings,
                                             const MemoryPlan& plan);

// Whether the settings tried on one fold share their work. Only a benchmark would say no.
enum class Sharing { kShared, kSeparateFits };

// Tries every combination of `grid` on class folds, and picks the best by `tune_for`. A large job
// is tuned on a sample of its images. The ranks divide the folds.
Tuning tune(const Context& context, const Method& method, const Settings& settings,
            const Grid& grid, const SeenClasses& seen, const Job& job,
            Sharing sharing = Sharing::kShared);

}  // namespace wac
