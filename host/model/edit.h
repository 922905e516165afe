// Changes to a trained model. After an exception the model is half changed, so edit a copy.
#pragma once

#include "host/model/dataset.h"
#include "host/model/model.h"

namespace wac {

// Adds the described classes that the model lacks, and replaces descriptions that have changed.
void write_classes(const Context& context, Model& model, const std::vector<Descriptions>& files);

// Adds photos of any classes, and does what write_classes() does with `files`. A photo that the
// model already has is left out, with a warning.
void add_photos(const Context& context, Model& model, const LabelledImages& photos,
                const std::vector<Descriptions>& files);

// Throws what add_photos() would of the method and the names. It reads no image.
void check_adding(const Context& context, Model model, const LabelledImages& photos,
                  const std::vector<Descriptions>& files);

void move_word_vectors(Model& model, const std::string& path);

void remove_classes(const Context& context, Model& model, const std::vector<std::string>& names);

}  // namespace wac
