// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string>
#include <vector>

#include "host/io/array_entry.h"
#include "host/io/row_source.h"

namespace wac {

struct NpyHeader {
  // No header that NumPy writes for a plain array comes near this.
  static constexpr Index kMaxBytes = 65536;

  // Needs only the first kMaxBytes of the file.
  explicit NpyHeader(const ByteSource& file);

  ArrayEntry entry(std::string name) const;
  // The values in `file`, or an InputError if it is too short for them.
  ByteSource data(const ByteSource& file) const;

  std::string descriptor;  // such as "<f4"; "structured" for a list of fields
  bool fortran_order = false;
  std::vector<Index> shape;
  Index data_offset = 0;
};

// Each refuses a file that holds something else, or less data than its header claims.
SharedRows npy_numbers(const ByteSource& file);
std::vector<std::string> npy_texts(const ByteSource& file);
std::vector<std::int64_t> npy_integers(const ByteSource& file);

// All that comes before the values of an array in C order.
std::string npy_preamble(const std::string& descriptor, const std::vector<Index>& shape);
// A whole file that holds a list of Unicode strings.
std::string npy_of_texts(const std::vector<std::string>& texts);

// In a .npz archive the array `x` is the member `x.npy`. Other members keep their names.
std::string npz_member_name(const std::string& array);
std::string npz_array_name(const std::string& member);

}  // namespace wac
