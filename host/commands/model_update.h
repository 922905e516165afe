// Replacing a model file while other processes may be doing the same.
#pragma once

#include <functional>

#include "host/io/file_lock.h"
#include "host/model/model_file.h"

namespace wac {

// Loads, changes and saves under a lock, so that two updates of one file both take effect.
inline Model update_model(const std::string& input, const std::string& output,
                          const std::function<void(Model&)>& change) {
  const FileLock lock(output);
  Model model = load_model(input);
  change(model);
  save_model(model, output);
  return model;
}

// Waits for any update, which would otherwise put the old model back.
inline void replace_model(const Model& model, const std::string& output) {
  const FileLock lock(output);
  save_model(model, output);
}

}  // namespace wac
