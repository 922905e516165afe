// The files that a command's IMAGES and CLASSES name, and how they become a dataset.
#pragma once

#include <optional>

#include "host/evaluation/split.h"
#include "host/model/context.h"
#include "host/model/dataset.h"
#include "host/model/model.h"
#include "host/photos/encoder.h"

namespace wac {

struct ImageSource {
  std::vector<std::string> features;
  std::vector<std::string> grams;
  std::string photos;
  std::string encoder;
  std::optional<Rgb> mean;
  std::optional<Rgb> std;
  std::string labels;
};

struct ClassSource {
  std::string texts;
  std::string features;
  std::string gram;
  std::string names;  // of the Gram matrix's rows
};

struct DataSource {
  ImageSource images;
  ClassSource classes;
  std::string folder;  // xlsa17, in place of the images; its attributes unless `classes` is given
};

struct LoadedImages {
  Images images;
  std::vector<std::string> paths;  // empty where images are known only by their row
  std::vector<std::string> folder_labels;
  std::string encoder;  // JSON; empty if unknown
};

// With a model, photos go through its encoder, and images from any other are refused.
LoadedImages load_images(const Context& context, const ImageSource& source,
                         const Model* model = nullptr);

Descriptions load_classes(const Context& context, const ClassSource& source);

struct LoadedData {
  Dataset dataset;
  std::string encoder;
  std::optional<Split> split;  // if it comes with its own
};

LoadedData load_data(const Context& context, const DataSource& source);

}  // namespace wac
