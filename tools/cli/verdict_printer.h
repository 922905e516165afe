#pragma once

#include "host/commands/listed_images.h"
#include "host/commands/verdicts.h"

namespace wac::cli {

// Prints verdicts as they come, as CSV or as one JSON array.
class VerdictPrinter {
 public:
  VerdictPrinter(const Legend& legend, const ListedImages& images, Index top, bool json);

  void print(const std::vector<Verdict>& verdicts);
  // With a row for each unreadable file.
  void finish();

 private:
  struct Row {
    std::string image;
    std::string_view name;
    float score;
    std::string other, basis, candidates, problem, group, group_score;
  };

  std::string cell(std::string_view text) const;
  void add(std::string& text, const Row& row, bool is_first) const;

  const Legend& legend_;
  const ListedImages& images_;
  Index top_;
  bool json_;
  std::string nothing_;
  std::vector<std::string> names_;  // as cells; "unsure" is last
};

}  // namespace wac::cli
