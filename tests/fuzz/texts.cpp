#include "host/io/descriptions.h"
#include "host/io/text_file.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  const std::string text = decode_text(bytes, "input");
  for (const char* name : {"input.json", "input.jsonl", "input.txt"})
    allowing_refusal([&] { parse_texts(text, name, EmptyTexts::kRefuse); });
  parse_texts(text, "input.csv", EmptyTexts::kKeep);
}
