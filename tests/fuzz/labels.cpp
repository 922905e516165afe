#include "host/io/labels.h"

#include "host/io/text_file.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  const std::string text = decode_text(bytes, "input");
  for (const char* name : {"input.txt", "input.csv"}) {
    for (const char* choice : {"", "a", "a,b"})
      allowing_refusal([&] { parse_labels(text, name, choice, ListOf::kLabels); });
  }
  const std::string file = as_file("labels.txt", bytes);
  std::vector<std::string> labels = read_label_list(file, 2).labels;
  const ClassList classes = read_class_list(file);
  allowing_refusal([&] { name_numbered_labels(labels, file, classes); });
  labels = {"1", "2"};
  name_numbered_labels(labels, "labels", classes);
}
