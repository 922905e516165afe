// The files that a command's IMAGES and CLASSES name, and how they become a dataset. It takes two
// stages, so that a caller can refuse mistakes between listing photos and encoding them.
#pragma once

#include <optional>

#include "host/commands/image_files.h"
#include "host/commands/waiting_photos.h"
#include "host/device/context.h"
#include "host/evaluation/split.h"
#include "host/model/dataset.h"
#include "host/model/predict.h"

namespace wac {

struct ImageSource {
  std::vector<std::string> features;
  std::vector<std::string> grams;
  std::string photos;
  std::string encoder;
  std::optional<Rgb> mean;
  std::optional<Rgb> std;
  std::string labels;
  std::optional<Join> join;  // of several `features`

  bool has_images() const {
    return !features.empty() || !grams.empty() || !photos.empty() || !labels.empty();
  }
};

struct ClassSource {
  std::string texts;
  std::string features;
  std::string gram;
  std::string embeddings;
  std::string checklist;  // classes that need nothing but their names
  std::string names;      // of a matrix's rows, and of numbered labels
  std::string text_encoder;
  std::vector<std::string> prompts;
  bool uses_text_side = true;  // of the photos' encoder, if it has one

  bool empty() const { return (texts + features + gram + embeddings + checklist).empty(); }
};

struct DataSource {
  ImageSource images;
  ClassSource classes;
  std::string folder;  // xlsa17, in place of the images; its attributes unless `classes` is given
};

// What a model remembers of its encoder, and where the model is.
struct ModelEncoder {
  std::string json;  // empty if it has none
  std::string model_path;
};

// Photos are to go through a model's encoder, and images from any other are refused.
ListedImages list_images(const Context& context, const ImageSource& source,
                         const ModelEncoder& trained = {});

std::vector<Descriptions> load_classes(const Context& context, const ClassSource& source);
// With a Gram matrix's columns in the order of the model's seen classes.
std::vector<Descriptions> load_classes_for(const Context& context, const ClassSource& source,
                                           const Model& model);

// Both stages, for a model that exists. If photos wait, `check` is called before they are encoded.
LabelledImages load_labelled_images(const Context& context, const DataSource& source,
                                    const ModelEncoder& trained,
                                    const std::function<void(const LabelledImages&)>& check);

// "all", "seen", "unseen" or a file.
std::vector<Index> load_among(const Model& model, const std::string& among, Monitor& monitor);
// "batch", "equal" or a file.
Priors load_priors(const Context& context, const Model& model, const std::vector<Index>& among,
                   const std::string& priors);

struct ListedData {
  Dataset dataset;
  ListedImages listed;         // the dataset's images
  std::optional<Split> split;  // if it comes with its own
};

// Has refused any mismatch between the images, their labels and the descriptions.
ListedData list_data(const Context& context, const DataSource& source,
                     const Settings& settings = {});
// Unreadable photos leave the dataset, so row numbers from before no longer hold.
void encode_photos(ListedData& data, Monitor& monitor);

}  // namespace wac
