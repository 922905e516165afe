#include "host/commands/embedding_file.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "host/io/npz.h"

namespace wac {

namespace {

// A file's name may be in any encoding, and NumPy's strings are Unicode.
std::vector<std::string> with_bad_bytes_replaced(const std::vector<std::string>& names) {
  using nlohmann::json;
  return json::parse(json(names).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace

void save_embedding(const LoadedImages& photos, const std::string& path) {
  NpzWriter file(path);
  file.add("features", photos.images.parts().front(), Element::kFloat32);
  file.add("labels", with_bad_bytes_replaced(photos.folder_labels));
  file.add("paths", with_bad_bytes_replaced(photos.paths));
  file.add("encoder", std::vector{photos.encoder});
  file.commit();
}

std::string encoder_of_embedding(const std::string& location) {
  if (!location.ends_with(".npz") || !std::filesystem::is_regular_file(location)) return "";
  const NpzReader file(location);
  const std::vector<std::string> encoder = file.has("encoder") && file.has("paths")
                                               ? file.strings("encoder")
                                               : std::vector<std::string>();
  return encoder.empty() ? "" : encoder.front();
}

}  // namespace wac
