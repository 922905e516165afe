// Tables with a row per class: priors, attributes, embeddings and Gram matrices.
#include "host/io/class_features.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  const std::string file = as_file("rows.csv", bytes);
  const std::vector<std::string> names{"wren", "jay"};
  Monitor silent;
  for (const ClassList& classes : {ClassList(), ClassList{{names}, "names"}}) {
    for (const char* choice : {"", ":a"})
      allowing_refusal([&] { read_class_features(file + choice, classes, 1 << 26, silent); });
    allowing_refusal([&] {
      Descriptions gram = read_class_gram(file, classes, 1 << 26, silent);
      align_square_gram(gram, names);
    });
  }
}
