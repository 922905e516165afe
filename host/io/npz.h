// The .npz files that this program writes and reads back: models, checkpoints, scores, features.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "host/io/array.h"

namespace wac {

class ZipReader;
class ZipWriter;

// Writes an uncompressed archive that numpy.load opens without pickle. Equal contents give equal
// bytes. The file at `path` changes only in commit().
class NpzWriter {
 public:
  explicit NpzWriter(const std::string& path);
  ~NpzWriter();

  // Each becomes the member `name`.npy.
  void add(const std::string& name, const std::vector<double>& values);
  void add(const std::string& name, const std::vector<std::int64_t>& values);
  void add(const std::string& name, const std::vector<std::string>& values);
  // As Element::kFloat32 or Element::kFloat64. Its rows are read later, by commit() at the latest.
  void add(const std::string& name, const Array& values, Element element);
  // The last member, of float32, whose rows then come through add_rows().
  void begin_rows(const std::string& name, Index rows, Index cols);
  void add_rows(View<const float> values);
  // A member with exactly this name, such as manifest.json.
  void add_text(const std::string& name, std::string bytes);

  void commit();

 private:
  std::unique_ptr<ZipWriter> zip_;
};

// Reads members whole, and checks their checksums. A missing or damaged one is an InputError.
class NpzReader {
 public:
  explicit NpzReader(const std::string& path);
  ~NpzReader();

  // As they were given to NpzWriter: without ".npy".
  std::vector<std::string> names() const;
  bool has(const std::string& name) const;

  std::string text(const std::string& name) const;
  std::vector<std::string> strings(const std::string& name) const;
  std::vector<std::int64_t> integers(const std::string& name) const;
  // Real is float or double. A member of one dimension is a column. NaN is let through.
  template <class Real>
  MatrixOf<Real> matrix(const std::string& name) const;
  // The member, checked now and then read on demand, for one that may not fit in memory.
  Array array(const std::string& name) const;

 private:
  std::unique_ptr<ZipReader> zip_;
};

// A single .npy file, written atomically.
void write_npy(const std::string& path, View<const float> values);

}  // namespace wac
