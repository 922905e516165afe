// The model file: a zip of .npy arrays and JSON. docs/model-file.md describes every member.
#pragma once

#include "host/model/model.h"

namespace wac {

// The file at `path` changes only once the new one is whole.
void save_model(const Model& model, const std::string& path);

enum class Parts {
  kAll,
  kForClassifying,  // but not jointly; such a model cannot be edited, explained or saved
};

// A file that is damaged, is no model or comes from a newer release is an InputError.
Model load_model(const std::string& path, Parts parts = Parts::kAll);

}  // namespace wac
