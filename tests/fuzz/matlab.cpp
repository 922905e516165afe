// The variables of a file of version 5. Version 7.3 is left to HDF5 to parse.
#include "host/io/array.h"
#include "host/io/labels.h"
#include "tests/fuzz/target.h"

// matio asks for whatever a damaged header claims, and reports a refusal. Ours still stop the run.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

void wac::fuzz(const std::string& bytes) {
  std::string header = "MATLAB 5.0";
  header.resize(124);
  const std::string file = as_file("input.mat", header.append("\0\1IM", 4) + bytes);
  for (const ArrayEntry& entry : list_arrays(file)) {
    allowing_refusal([&] {
      const Array array = open_array(file + ":" + entry.name, "", 1 << 20);
      if (array.rows() * array.cols() > 1 << 16) return;  // as a sparse one can be
      array.load();
    });
    if (entry.type == ArrayEntry::kText)
      allowing_refusal([&] { read_labels(file + ":" + entry.name); });
  }
}
