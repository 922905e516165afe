#include "host/io/descriptions.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  for (const char* name : {"input.json", "input.jsonl", "input.txt"}) {
    const std::string file = as_file(name, bytes);
    for (const char* choice : {"", ":a,b"}) allowing_refusal([&] { read_texts(file + choice); });
  }
}
