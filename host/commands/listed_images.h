#pragma once

#include <optional>

#include "host/images/images.h"
#include "host/io/row_keys.h"
#include "host/photos/encoder.h"
#include "host/photos/photo_files.h"

namespace wac {

// Images, and what is known of them beside their numbers.
struct ListedImages {
  // While photos wait to be encoded it has their shape, and reading it is an error.
  Images images;
  std::string waiting_root;  // the file or folder of such photos; empty if none wait
  RowKeys keys;
  std::vector<std::string> own_labels;  // from folders or the file; "" for a loose photo
  std::optional<Encoder> encoder;
  std::vector<PhotoFile> unreadable;  // sorted by path; none of them has a row

  const std::string& name() const { return images.parts().front().name(); }
  // Empty where images are known only by their row.
  const std::vector<std::string>& paths() const;
  std::string encoder_json() const { return encoder ? encoder_to_json(*encoder) : ""; }

  void keep_rows(const std::vector<Index>& rows);
};

}  // namespace wac
