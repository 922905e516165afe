#include "host/io/names.h"

#include <cstdlib>

#include "host/io/csv_output.h"
#include "host/io/html.h"
#include "host/io/npy.h"
#include "host/io/number_text.h"
#include "host/io/text_file.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  csv_cell(bytes);
  html_escape(bytes);
  parse_number(bytes, ',');
  trimmed(bytes);
  spoken_name(composed_name(bytes));
  const std::string name = bytes.substr(0, 200);
  allowing_refusal([&] { NameIndex({"Bobolink", "Émeu", "émeu"}).require(name, "no class"); });
  allowing_refusal([&] { NameIndex({"Bobolink", name}).find_lookalike(bytes); });
  if (name.ends_with('\0')) return;  // NumPy's strings cannot end in a zero
  if (npy_texts(ByteSource::own(npy_of_texts({name, "a"}), "names")).front() != name) std::abort();
}
