// The input is a text and then the files of a tokenizer, with a form feed before each.
#include "host/photos/tokenizer.h"

#include <sstream>

#include "host/photos/unicode.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  std::istringstream parts(bytes);
  std::string text;
  std::getline(parts, text, '\f');
  for (const char* name : {"tokenizer_config.json", "vocab.txt", "tokenizer.json", "config.json",
                           "sentence_bert_config.json"}) {
    std::string part;
    std::getline(parts, part, '\f');
    if (const std::string file = as_file(name, part); part.empty()) std::filesystem::remove(file);
  }
  read_tokenizer(scratch_folder()).framed(unicode::decode(text));
}
