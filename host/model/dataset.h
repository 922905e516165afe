#pragma once

#include "host/images/images.h"
#include "host/io/descriptions.h"

namespace wac {

// Labelled images and described classes, joined by name.
struct Dataset {
  Images images;
  Labels labels;         // rows of `classes`
  Descriptions classes;  // sorted bytewise; some may have no images

  // A class Gram matrix with no names follows the labels' names, sorted bytewise.
  // `label_source` stands in messages for where the labels came from.
  static Dataset join(Images images, const std::vector<std::string>& labels,
                      const std::string& label_source, Descriptions classes);

  // The same classes with only these images.
  Dataset with_images(const std::vector<Index>& rows) const;
  // Host memory that its lists take, apart from the images themselves.
  Index bytes() const {
    return std::ssize(labels) * Index{sizeof(std::int32_t) + 3 * sizeof(Index)};
  }
  // Ascending.
  std::vector<Index> classes_with_images() const;
};

}  // namespace wac
