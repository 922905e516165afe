#pragma once

#include "host/images/shots.h"
#include "host/methods/method.h"

namespace wac {

struct SeenClasses {
  Images images;
  Labels labels;
  const Shots& shots;
  ClassViews views;
};

// Rehearses any method by fitting it afresh to each fold. It uses one photo of each shot, and of a
// large job a sample. What it is given must outlive it.
std::unique_ptr<Rehearsal> rehearse_by_refitting(const Context& context, const Method& method,
                                                 const Options& options, const SeenClasses& seen,
                                                 const Exemplars& exemplars, const Job& job);

}  // namespace wac
