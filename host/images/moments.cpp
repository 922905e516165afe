#include "host/images/moments.h"

#include <numeric>

#include "host/device/cpu/dense_products.h"

namespace wac {
namespace {

// scatter += sign * rows' rows
void add_outer_products(Matrix& scatter, const Matrix& rows, double sign) {
  for_each_block(scatter.rows(), scatter.cols(), [&](Index first, Index size) {
    const View<const double> own = view_of(rows).col_range(first, size);
    cpu::multiply<double>({own, Transpose::kYes, own, Transpose::kNo,
                           square_at(view_of(scatter), first, size), sign, 1});
  });
}

// Two groups' joint scatter is their own, plus the outer products of these rows.
Matrix gaps_between(const Moments& a, const Moments& b) {
  const Eigen::ArrayXd weights =
      a.counts.array() * b.counts.array() / (a.counts + b.counts).array().max(1);
  return weights.sqrt().matrix().asDiagonal() * (a.means() - b.means());
}

}  // namespace

double trace_of(const Matrix& scatter) {
  double total = 0;
  for (Index r = 0; r < scatter.rows(); ++r) total += scatter(r, r % scatter.cols());
  return total;
}

Index scatter_block(Index cols, std::optional<Index> wanted) {
  constexpr Index kMostWhole = 8192;
  constexpr Index kValuesInBlocks = 1 << 25;
  const Index most =
      wanted.value_or(cols <= kMostWhole ? 0 : std::max<Index>(kValuesInBlocks / cols, 256));
  return most == 0 || most >= cols ? cols : divide_up(cols, divide_up(cols, most));
}

void Moments::add(const Moments& other) {
  add_outer_products(scatter, gaps_between(*this, other), 1);
  scatter += other.scatter;
  counts += other.counts;
  sums += other.sums;
  images += other.images;
}

Moments Moments::without(Moments part) const {
  Moments rest{counts - part.counts, sums - part.sums, std::move(part.scatter),
               images - part.images};
  rest.scatter = scatter - rest.scatter;
  add_outer_products(rest.scatter, gaps_between(rest, part), -1);
  return rest;
}

// Welford's update.
void Moments::add(Matrix rows, const Labels& labels) {
  for (Index i = 0; i < rows.rows(); ++i) {
    const double before = counts(labels[i])++;
    const Eigen::RowVectorXd gap = rows.row(i) - sums.row(labels[i]) / std::max(before, 1.0);
    sums.row(labels[i]) += rows.row(i);
    rows.row(i) = std::sqrt(before / (before + 1)) * gap;
  }
  add_outer_products(scatter, rows, 1);
  images += rows.rows();
}

template <class Real>
Moments find_moments(const Context& context, ImageRows<Real>& images, const Labels& labels,
                     Index classes, Index block) {
  Backend& backend = context.backend;
  const Index cols = images.cols() - 1;
  Moments moments{Vector::Zero(classes), large_matrix<double>(classes, cols),
                  large_matrix<double>(cols, block), static_cast<double>(labels.size())};
  const Mirror sums(backend, view_of(moments.sums), "class sums");
  const Mirror second(backend, view_of(moments.scatter), "the images' second moment");
  const Buffer<Real> tile_second(backend, block, block, "the images' second moment");
  const Buffer<Index> members(backend, images.tile_rows(), "class members");
  const Buffer<Index> starts(backend, classes + 1, "class members");
  fill(backend, sums, 0);
  fill(backend, second, 0);

  const std::int32_t* label = labels.data() + context.ranks.share_of(std::ssize(labels)).first;
  for (Index t = 0; t < images.tiles(); label += images.rows_in(t++)) {
    context.monitor.progress("Reading images", t, images.tiles());
    const View<const Real> rows = images.tile(t).col_range(0, cols);
    for_each_block(cols, block, [&](Index first, Index size) {
      const View<Real> own = square_at(tile_second.view(), 0, size);
      backend.algebra<Real>().multiply_by_self(rows.col_range(first, size), Transpose::kYes, own,
                                               0);
      for_each(backend, own, AddInDouble<Real>{own, square_at(second, first, size)});
    });

    // A counting sort of the tile's rows by class, filled from each class's end.
    std::vector<Index> edges(classes + 1);
    for (Index i = 0; i < rows.rows; ++i) ++edges[label[i]];
    std::partial_sum(edges.begin(), edges.end(), edges.begin());
    std::vector<Index> order(rows.rows);
    for (Index i = rows.rows - 1; i >= 0; --i) order[--edges[label[i]]] = i;
    upload(backend, row_view(order.data(), rows.rows), members.col_range(0, rows.rows));
    upload(backend, row_view(edges.data(), classes + 1), starts.view());
    const SumGroups<Real> sum_groups{rows, members.data, starts.data, sums};
    backend.for_each_team(sum_groups.problems(), sum_groups);
  }
  sums.download();
  second.download();
  for (Matrix* part : {&moments.sums, &moments.scatter})
    context.ranks.sum(std::span(part->data(), part->size()));

  for (const std::int32_t c : labels) ++moments.counts(c);
  add_outer_products(
      moments.scatter,
      moments.counts.cwiseMax(1).cwiseSqrt().cwiseInverse().asDiagonal() * moments.sums, -1);
  return moments;
}

template Moments find_moments(const Context&, ImageRows<float>&, const Labels&, Index, Index);
template Moments find_moments(const Context&, ImageRows<double>&, const Labels&, Index, Index);

}  // namespace wac
