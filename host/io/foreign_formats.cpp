#include "host/io/foreign_formats.h"

#include "host/core/error.h"
#include "host/io/text_file.h"

namespace wac {

void refuse_foreign_format(std::string_view start, const std::string& path) {
  using namespace std::string_view_literals;
  start = start.substr(0, kSignatureBytes);
  const std::string extension = lower_extension(path);
  const bool is_zip = start.starts_with("PK\x03\x04");
  const bool is_pickle = start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
  const bool is_office = is_zip || start.starts_with("\xd0\xcf\x11\xe0");
  const struct {
    bool matches;
    const char* format;
    const char* remedy;
  } formats[] = {
      {(is_zip && start.find("/data.pkl") != std::string_view::npos) ||
           (is_pickle && (extension == ".pt" || extension == ".pth")),
       "a PyTorch file", "convert it with numpy.save('x.npy', torch.load(FILE).float().numpy())"},
      {is_pickle, "a Python pickle",
       "if you trust it, load it in Python and save it with numpy.save or DataFrame.to_csv"},
      {start.size() > 8 && start.substr(4, 5) == "\0\0\0\0{"sv, "a safetensors file",
       "convert it with numpy.savez('x.npz', **safetensors.numpy.load_file(FILE))"},
      {start.starts_with("PAR1\x15"), "a Parquet file",
       "convert it with pandas.read_parquet(FILE).to_csv('x.csv')"},
      {start.starts_with("ARROW1\0"sv), "an Arrow or Feather file",
       "convert it with pandas.read_feather(FILE).to_csv('x.csv')"},
      {start.starts_with("# Created by Octave") || start.starts_with("Octave-1-"),
       "in Octave's own format", "save it there with save -v7"},
      {is_office && (extension.starts_with(".xls") || extension == ".ods"), "a spreadsheet",
       "save the sheet as CSV UTF-8"},
      {(is_office && (extension.starts_with(".doc") || extension == ".odt")) ||
           start.starts_with("%PDF-") || start.starts_with("{\\rtf"),
       "a formatted document", "save it as plain text"},
      {extension == ".rds" || extension == ".rdata" || extension == ".rda", "an R data file",
       "save it there with write.csv"},
      {start.starts_with("\x1f\x8b") ||
           start.starts_with("\xfd"
                             "7zXZ") ||
           start.starts_with("\x28\xb5\x2f\xfd"),
       "a compressed file", "unpack it first"},
      {start.starts_with("SQLite format 3\0"sv), "an SQLite database", "export the table as CSV"}};
  for (const auto& [matches, format, remedy] : formats) {
    if (matches) throw InputError("{} is {}, which is not read; {}", path, format, remedy);
  }
}

}  // namespace wac
