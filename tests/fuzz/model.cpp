#include <sys/mman.h>

#include <algorithm>

#include "host/io/npz.h"
#include "host/io/zip_reader.h"
#include "host/model/model_file.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  // Written afresh, so that checksums do not keep changed members from the reader.
  const ZipReader zip(ByteSource::own(bytes, "input"));
  static const std::string kPath = fmt::format("/proc/self/fd/{}", memfd_create("model", 0));
  NpzWriter file(kPath);
  for (const std::string& name : zip.names()) {
    if (name.empty() || !std::ranges::all_of(name, [](char c) { return c > ' '; })) return;
    const ByteSource member = zip.start_of(name, 1 << 20);
    file.add_text(name, member.read(0, member.size()));
  }
  file.commit();
  load_model(kPath);
}
