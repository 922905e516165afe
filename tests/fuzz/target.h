// A target defines fuzz(). It may refuse its input with an InputError; anything else is a finding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

#include "host/core/error.h"
#include "host/core/parallel.h"

namespace wac {

void fuzz(const std::string& bytes);

template <class Action>
void allowing_refusal(Action action) {
  try {
    action();
  } catch (const InputError&) {
  }
}

// A folder of this process's own.
inline const std::filesystem::path& scratch_folder() {
  static std::string name = std::filesystem::temp_directory_path() / "wac-fuzz-XXXXXX";
  static const std::filesystem::path kFolder = mkdtemp(name.data());
  static const std::shared_ptr<void> kRemover(nullptr, [](void*) { remove_all(kFolder); });
  return kFolder;
}

// The path of a file there that holds the bytes.
inline std::string as_file(const std::string& name, std::string_view bytes) {
  std::filesystem::remove(scratch_folder() / name);  // ext4 flushes a file that is rewritten
  std::ofstream(scratch_folder() / name, std::ios::binary) << bytes;
  return scratch_folder() / name;
}

}  // namespace wac

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const wac::ThreadLimit serial(1);
  wac::allowing_refusal([&] { wac::fuzz({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
