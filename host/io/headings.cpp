#include "host/io/headings.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "host/io/names.h"

namespace wac {
namespace {

constexpr size_t kLongestHeading = 32;

bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  if (cell.size() > kLongestHeading) return false;
  std::string word = folded_name(cell);
  std::erase_if(word, [](char c) { return c == ' ' || c == '-' || c == '.'; });
  return std::ranges::count(words, word) > 0;
}

}  // namespace

bool is_plain_class_heading(std::string_view cell) {
  return is_one_of(cell, {"class", "classes", "classname", "label", "labels", "name", "names",
                          "species", "category", "taxon"});
}

bool is_class_heading(std::string_view cell) {
  return is_plain_class_heading(cell) ||
         is_one_of(cell, {"commonname", "englishname", "vernacularname", "scientificname",
                          "latinname", "speciesname", "taxonname", "labelname", "categoryname",
                          "classnames", "classlabel", "trueclass", "truelabel", "groundtruth",
                          "classid", "labelid", "speciesid", "categoryid", "taxonid"});
}

bool is_plain_text_heading(std::string_view cell) {
  return is_one_of(cell, {"text", "texts", "description", "descriptions", "article"});
}

bool is_text_heading(std::string_view cell) {
  return is_plain_text_heading(cell) ||
         is_one_of(cell, {"notes", "fieldmarks", "fieldnotes", "caption", "captions", "summary",
                          "definition", "desc", "appearance", "identification"});
}

bool is_group_heading(std::string_view cell) {
  return is_one_of(cell, {"group", "groups", "superclass", "parent", "family", "genus", "order"});
}

bool is_taxonomic_class(std::string_view cell) {
  return cell.ends_with("opsida") || cell.ends_with("mycetes") || cell.ends_with("phyceae") ||
         is_one_of(cell, {"aves", "mammalia", "reptilia", "amphibia", "actinopterygii", "teleostei",
                          "chondrichthyes", "elasmobranchii", "insecta", "arachnida",
                          "malacostraca", "gastropoda", "bivalvia", "cephalopoda", "anthozoa"});
}

bool is_row_heading(std::string_view cell) {
  return is_one_of(
      cell, {"id",        "ids",      "image",    "images",  "imageid", "imagename", "imagepath",
             "imagefile", "img",      "imgid",    "imgname", "imgpath", "photo",     "photoid",
             "file",      "filename", "filepath", "path",    "paths",   "sample",    "sampleid"});
}

bool is_id_heading(std::string_view cell) {
  // "siteID", but not "HUMID".
  const bool is_camel_case = (cell.ends_with("ID") || cell.ends_with("Id")) && cell.size() > 2 &&
                             std::islower(static_cast<unsigned char>(cell[cell.size() - 3])) != 0;
  return is_row_heading(cell) || is_camel_case ||
         (cell.size() <= kLongestHeading && folded_name(cell).ends_with(" id"));
}

bool is_index_heading(std::string_view cell) {
  return is_one_of(cell, {"", "index", "idx", "unnamed:0", "unnamed:01", "level0", "row", "rowid",
                          "#", "no", "nr"});
}

bool is_summary_heading(std::string_view cell) {
  return is_one_of(cell, {"total", "totals", "grandtotal", "sum", "average", "mean"});
}

}  // namespace wac
