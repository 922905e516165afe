#include "host/io/table.h"
#include "host/io/text_file.h"
#include "host/photos/photo_files.h"
#include "tests/fuzz/target.h"

void wac::fuzz(const std::string& bytes) {
  // The listed folders are searched, so the list must stay within the scratch folder.
  for (const std::string& line : split_at(decode_text(bytes, "list"), "\n")) {
    if (line.starts_with('/') || line.find("..") != std::string::npos) return;
  }
  std::filesystem::create_directories(scratch_folder() / "a/b");
  for (const char* photo : {"1.jpg", "a/1.jpg", "a/b/1.jpg"}) as_file(photo, "");
  const std::string list = as_file("a/list.txt", bytes);
  const std::filesystem::path start = std::filesystem::current_path();
  std::filesystem::current_path(scratch_folder());
  allowing_refusal([&] { list_photo_files(list); });
  std::filesystem::current_path(start);
}
