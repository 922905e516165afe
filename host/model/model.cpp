#include "host/model/model.h"

#include <unordered_map>

namespace wac {
namespace {

template <class Real>
Array owned_copy(const Array& array) {
  MatrixOf<Real> values(array.rows(), array.cols());
  array.read(0, view_of(values));
  return Array::own(std::move(values), array.name());
}

}  // namespace

std::string_view describe(Doubt doubt) {
  constexpr std::string_view kReasons[] = {"is sound", "is too unlike any seen class's to trust",
                                           "looks like a placeholder", "is another class's too"};
  return kReasons[static_cast<int>(doubt)];
}

Index Model::seen_count() const {
  return std::ranges::partition_point(classes, &ClassRecord::is_seen) - classes.begin();
}

std::vector<std::string> Model::names() const {
  std::vector<std::string> all;
  std::ranges::transform(classes, std::back_inserter(all), &ClassRecord::name);
  return all;
}

DescribedClasses Model::described(const std::vector<Index>& some) const {
  DescribedClasses chosen{
      .source = "the input", .columns = attribute_headings, .encoders = text_encoders};
  for (const Index c : some) {
    chosen.names.push_back(classes[c].name);
    chosen.descriptions.push_back(classes[c].description);
  }
  return chosen;
}

ClassViews Model::seen_views() const {
  ClassViews views = descriptions.seen_views(seen_count());
  if (options.descriptions.matches) views.aligned = AlignedVectors::of(described(seen()));
  return views;
}

Vector Model::shots() const {
  return Vector::NullaryExpr(seen_count(), [&](Index c) { return 1.0 * classes[c].photos.shots; });
}

Matrix Model::stacked(Vector ClassPhotos::*member) const {
  const Index cols =
      member == &ClassPhotos::sum ? images.cols() - 1 : images.parts.front().input_cols;
  Matrix all(seen_count(), cols);
  for (const Index c : seen()) all.row(c) = classes[c].photos.*member;
  return all;
}

std::vector<Index> Model::owners_of(const Images& aligned) const {
  const std::vector<std::uint64_t> prints = fingerprints_of(aligned, options.images);
  std::unordered_map<std::uint64_t, Index> owner;
  for (const std::uint64_t print : prints) owner[print] = -1;
  for (const Index c : seen()) {
    for (const std::uint64_t print : classes[c].photos.fingerprints) {
      if (const auto found = owner.find(print); found != owner.end()) found->second = c;
    }
  }
  std::vector<Index> owners;
  std::ranges::transform(prints, std::back_inserter(owners),
                         [&](std::uint64_t print) { return owner[print]; });
  return owners;
}

Matrix Model::as_stored(Matrix values) const {
  for_each_row(values, [&](Index r) {
    if (!images.is_double) values.row(r) = values.row(r).cast<float>().cast<double>();
    if (!std::isfinite(values.row(r).sum()))
      throw InputError("the numbers overflowed: scale the features or the descriptions down");
  });
  return values;
}

void Model::own_basis() {
  std::vector<Array> parts;
  for (const Array& part : images.basis.parts()) {
    parts.push_back(images.is_double ? owned_copy<double>(part) : owned_copy<float>(part));
  }
  images.basis = Images(std::move(parts), images.basis.kind());
}

}  // namespace wac
