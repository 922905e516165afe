// Tunes and calibrates a model by practice on its seen classes.
#pragma once

#include "host/model/model.h"

namespace wac {

Exemplars exemplars_of(const Model& model);

// Tunes the model's options, and then holds the surveys that it is to be calibrated on.
std::vector<Survey> rehearse(const Context& context, Rehearsal& rehearsal, Model& model,
                             const ClassViews& seen, const Exemplars& exemplars);

// Once it has its classifiers.
void calibrate(TrainingSet& set, Model& model, const Exemplars& exemplars,
               std::vector<Survey> surveys);

Novelty fit_novelty(const Model& model);

}  // namespace wac
