#pragma once

#include <vector>

#include "host/io/array.h"

namespace wac {

// Images as numbers: one or more arrays with a row per image.
class Images {
 public:
  enum class Kind { kFeatures, kGram };

  Images() = default;
  // Refuses arrays that differ in their number of rows.
  Images(std::vector<Array> parts, Kind kind);

  Kind kind() const { return kind_; }
  const std::vector<Array>& parts() const { return parts_; }
  Index rows() const { return parts_.empty() ? 0 : parts_.front().rows(); }
  Index total_cols() const;
  Index resident_bytes() const;
  // Of square Gram matrices: the column that belongs to each row.
  const std::vector<Index>& gram_columns() const { return gram_columns_; }

  Images select(const std::vector<Index>& rows) const;
  Images part(std::size_t part) const;
  // All arrays side by side.
  MatrixOf<float> load() const;

 private:
  std::vector<Array> parts_;
  Kind kind_ = Kind::kFeatures;
  std::vector<Index> gram_columns_;
};

}  // namespace wac
