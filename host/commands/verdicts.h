// What `classify` says of each image.
#pragma once

#include "host/io/labels.h"
#include "host/model/predict.h"

namespace wac {

// What stands for the class of an image whose best probability is too low.
constexpr std::string_view kUnsure = "unsure";

struct Candidate {
  Index column;
  float score;
};

struct Verdict {
  Index image;
  std::vector<Candidate> candidates;  // best first
  float other = NAN;
  bool is_unsure = false;
  Candidate group{};  // the likeliest, if there are groups

  const Candidate& best() const { return candidates.front(); }
  bool is_other() const { return other > 0.5F; }
};

// The classes that a question is about.
struct Legend {
  std::vector<std::string> classes;
  std::vector<std::string_view> bases;  // what each rests on: photos, text, or doubtful text
  bool has_probabilities;
  std::vector<std::string> groups;
  std::vector<Index> group_of;

  Legend(const Model& model, const Question& question);
  // A class that is not listed is a group of its own.
  void set_groups(const std::vector<ClassGroup>& listed, const std::string& source,
                  Monitor& monitor);
};

// Groups need all of the scores. It turns log-probabilities into probabilities, in place.
std::vector<Verdict> judge(Answers& answers, const Legend& legend, double min_confidence);

}  // namespace wac
