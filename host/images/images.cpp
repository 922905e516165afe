#include "host/images/images.h"

#include "host/core/error.h"
#include "host/core/indices.h"

namespace wac {

Images::Images(std::vector<Array> parts, Kind kind) : parts_(std::move(parts)), kind_(kind) {
  for (const Array& part : parts_) {
    if (part.rows() == 0 || part.cols() == 0) throw InputError("{} holds no images", part.name());
    if (part.rows() != rows()) {
      throw InputError("{} has {} rows, but {} has {}", part.name(), part.rows(),
                       parts_.front().name(), rows());
    }
  }
  if (kind == Kind::kGram) gram_columns_ = index_range(0, rows());
}

Index Images::total_cols() const {
  Index total = 0;
  for (const Array& part : parts_) total += part.cols();
  return total;
}

Index Images::resident_bytes() const {
  Index total = 0;
  for (const Array& part : parts_) total += part.resident_bytes();
  return total;
}

Images Images::select(const std::vector<Index>& rows) const {
  Images selection;
  selection.kind_ = kind_;
  for (const Array& part : parts_) selection.parts_.push_back(part.select_rows(rows));
  if (kind_ == Kind::kGram) selection.gram_columns_ = pick(gram_columns_, rows);
  return selection;
}

MatrixOf<float> Images::load() const {
  MatrixOf<float> values(rows(), total_cols());
  for (Index col = 0; const Array& part : parts_) {
    part.read(0, view_of(values).col_range(col, part.cols()));
    col += part.cols();
  }
  return values;
}

Images Images::part(std::size_t part) const {
  Images single = *this;
  single.parts_ = {parts_[part]};
  return single;
}

}  // namespace wac
