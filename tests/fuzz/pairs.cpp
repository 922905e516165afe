// Tables that give each class a group or a text.
#include "host/io/descriptions.h"
#include "host/io/labels.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  const std::string file = as_file("pairs.csv", bytes);
  for (const char* choice : {"", ":a", ":a,b", ":a,b,c"}) {
    allowing_refusal([&] { read_groups(file + choice); });
    allowing_refusal([&] { read_texts(file + choice); });
  }
}
