#pragma once

#include <array>
#include <optional>
#include <string>

#include "kernels/view.h"

namespace wac {

using Rgb = std::array<double, 3>;

// All that decides a photo's features, and so what a model remembers.
struct Encoder {
  std::string path;    // absolute; the file may move, so this is not part of the identity
  std::string digest;  // of the ONNX file and its weights
  Rgb mean{};          // a value on the scale 0 to 1 is fed as (value - mean) / std
  Rgb std{};
  int width = 0;
  int height = 0;
  Index dimensions = 0;  // of a photo's features
};

// Loads and tries the ONNX file. A mean or std that is not given comes from its metadata
// (`image_mean`, `image_std`), or else is 0.5.
Encoder describe_encoder(const std::string& path, std::optional<Rgb> mean = std::nullopt,
                         std::optional<Rgb> std = std::nullopt);

bool is_same_encoder(const Encoder& a, const Encoder& b);

// Throws an InputError naming the difference unless the two give the same features.
void require_same_encoder(const Encoder& remembered, const Encoder& given);

// Throws an InputError unless encoder.path holds the file that was described.
void require_unchanged_file(const Encoder& encoder);

// Where the file is now: at its old path, or at some end of that path in the folder of the model
// or the one above, as when the two were moved together. Otherwise an InputError.
std::string find_encoder_file(const Encoder& encoder, const std::string& model_path);

std::string encoder_to_json(const Encoder& encoder);
// `source` is where the text came from, for messages.
Encoder encoder_from_json(const std::string& json, const std::string& source);

}  // namespace wac
