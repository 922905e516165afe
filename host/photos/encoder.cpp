#include "host/photos/encoder.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "host/core/error.h"
#include "host/photos/image_batch.h"

namespace wac {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Encoder, path, digest, mean, std, width, height, dimensions)

namespace {

constexpr Rgb kUsualNormalization = {0.5, 0.5, 0.5};
constexpr int kUsualSide = 224;
constexpr Index kLongestSide = 4096;
constexpr Index kMostFeatures = 1 << 20;

// PyTorch's and Optimum's exporters may put the weights in a second file, named with a suffix.
std::string encoder_digest(const std::string& path) {
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  std::vector<char> block(1 << 16);
  for (const std::string& part : {path, path + ".data", path + "_data"}) {
    std::ifstream file(part, std::ios::binary);
    while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
      XXH3_64bits_update(&state, block.data(), file.gcount());
    }
    if (part == path && !file.eof()) {
      throw InputError("cannot read the encoder {}: {}", path, std::strerror(errno));
    }
  }
  return fmt::format("{:016x}", XXH3_64bits_digest(&state));
}

template <class Value>
Value metadata_or(const Network& network, const char* key, Value usual, const std::string& path) {
  const std::string text = network.metadata(key);
  try {
    return text.empty() ? usual : nlohmann::json::parse(text).get<Value>();
  } catch (const nlohmann::json::exception&) {
    throw InputError("{}: the metadata {} is '{}'; expected something like {}", path, key, text,
                     nlohmann::json(usual).dump());
  }
}

std::string rgb_text(const Rgb& rgb) { return fmt::format("{}", fmt::join(rgb, ",")); }

void check_preprocessing(const Encoder& encoder, const std::string& source) {
  if (!std::ranges::all_of(encoder.mean, [](double mean) { return mean >= 0 && mean <= 1; })) {
    throw InputError("{}: the mean {} must be on the scale 0 to 1", source, rgb_text(encoder.mean));
  }
  if (!std::ranges::all_of(encoder.std, [](double std) { return std > 0 && std <= 1; })) {
    throw InputError("{}: the std {} must be above 0 and at most 1", source, rgb_text(encoder.std));
  }
  if (std::min(encoder.width, encoder.height) < 1 ||
      std::max(encoder.width, encoder.height) > kLongestSide) {
    throw InputError("{}: the encoder's images are {} x {} pixels; a side must be 1 to {}", source,
                     encoder.width, encoder.height, kLongestSide);
  }
}

void check_feature_count(const Encoder& encoder, const std::string& source) {
  if (encoder.dimensions < 1 || encoder.dimensions > kMostFeatures) {
    throw InputError("{}: the encoder gives {} features; it must give 1 to {}", source,
                     encoder.dimensions, kMostFeatures);
  }
}

void require_digest(const Encoder& remembered, const std::string& path, const std::string& digest) {
  if (digest != remembered.digest) {
    throw InputError("{} (digest {}) is not the encoder that the model was trained with: {} ({})",
                     path, digest, remembered.path, remembered.digest);
  }
}

}  // namespace

Encoder describe_encoder(const std::string& path, std::optional<Rgb> mean, std::optional<Rgb> std) {
  Encoder encoder{.digest = encoder_digest(path)};
  encoder.path = std::filesystem::absolute(path);
  const std::unique_ptr<Network> network = photo_module().load_network(path);
  encoder.mean = mean ? *mean : metadata_or(*network, "image_mean", kUsualNormalization, path);
  encoder.std = std ? *std : metadata_or(*network, "image_std", kUsualNormalization, path);
  const auto side = [&](Index declared) {
    return declared > 0 ? std::min<Index>(declared, std::numeric_limits<int>::max())
                        : metadata_or(*network, "image_size", kUsualSide, path);
  };
  encoder.width = side(network->input_shape().width);
  encoder.height = side(network->input_shape().height);
  check_preprocessing(encoder, path);
  encoder.dimensions = ImageBatch(*network, encoder).encode().cols();
  check_feature_count(encoder, path);
  return encoder;
}

bool is_same_encoder(const Encoder& a, const Encoder& b) {
  return a.digest == b.digest && a.mean == b.mean && a.std == b.std;
}

void require_same_encoder(const Encoder& remembered, const Encoder& given) {
  require_digest(remembered, given.path, given.digest);
  if (!is_same_encoder(remembered, given)) {
    throw InputError("the model was trained with mean {} and std {}, not {} and {}",
                     rgb_text(remembered.mean), rgb_text(remembered.std), rgb_text(given.mean),
                     rgb_text(given.std));
  }
}

void require_unchanged_file(const Encoder& encoder) {
  require_digest(encoder, encoder.path, encoder_digest(encoder.path));
}

std::string find_encoder_file(const Encoder& encoder, const std::string& model_path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path folder = fs::canonical(model_path, ignored).parent_path();
  const fs::path old = fs::path(encoder.path).lexically_normal();
  std::vector<fs::path> places{encoder.path};
  for (fs::path above = old; above.has_relative_path();) {
    above = above.parent_path();
    places.push_back(folder / old.lexically_relative(above));
    places.push_back(folder.parent_path() / old.lexically_relative(above));
  }
  for (const fs::path& place : places) {
    if (fs::is_regular_file(place, ignored) && encoder_digest(place) == encoder.digest)
      return place;
  }
  throw InputError(
      "{} is {} the encoder that the model was trained with; put that beside the model, or give it "
      "with --encoder",
      encoder.path, fs::exists(encoder.path, ignored) ? "not" : "missing, and was");
}

std::string encoder_to_json(const Encoder& encoder) {
  return nlohmann::json(encoder).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Encoder encoder_from_json(const std::string& json, const std::string& source) {
  try {
    auto encoder = nlohmann::json::parse(json).get<Encoder>();
    check_preprocessing(encoder, source);
    check_feature_count(encoder, source);
    return encoder;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: the record of the encoder is damaged: {}", source, error.what());
  }
}

}  // namespace wac
