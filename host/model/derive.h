// Derives a model's classifiers from its records. Training and editing both end here.
#pragma once

#include "host/model/model.h"

namespace wac {

// Fits the method, and writes every unseen class, which `unseen` holds in order.
void fit_classifiers(TrainingSet& set, Model& model, const EncodedClasses& unseen);

// Writes only these unseen classes.
void write_classifiers(TrainingSet& set, Model& model, const std::vector<Index>& classes,
                       const EncodedClasses& encoded);

enum class Rehearse { kNo, kYes };

// For an editable method, all of it and with no photos.
void derive_from_records(const Context& shared, Model& model, const EncodedClasses& unseen,
                         Rehearse again);

// Adds the shots' moments to the records of their classes, and to the pooled scatter.
void add_moments(Model& model, ImageSpace& shots);

// Tells how these unseen classes' solves went, and what accuracy to expect.
void report_written(Monitor& monitor, const Model& model, const std::vector<Index>& classes);

}  // namespace wac
