#include "host/methods/whitening.h"

#include "host/core/error.h"
#include "host/images/moments.h"

namespace wac {
namespace {

constexpr double kMostConditionInSingle = 1e4;
constexpr Index kWhitenedAtOnce = 1024;

// Of scale * scatter + ridge.
template <class Real>
Buffer<Real> cholesky_factor(Backend& backend, const Matrix& scatter, double scale, double ridge) {
  Buffer<Real> factor(backend, scatter.rows(), scatter.cols(), "the covariance's factor");
  for_each_block(scatter.rows(), scatter.cols(), [&](Index first, Index size) {
    const View<Real> block = square_at(factor.view(), first, size);
    const Mirror given(backend, square_at(view_of(scatter), first, size), "the images' scatter");
    for_each(backend, block, AddRidge<Real>{given.uploaded(), scale, ridge, block});
    if (!backend.algebra<Real>().factorize(block))
      throw InputError("the features' covariance cannot be inverted; raise shrinkage");
  });
  return factor;
}

}  // namespace

Whitening::Whitening(Backend& backend, const Matrix& scatter, double images, double ridge,
                     bool is_double)
    : backend_(backend) {
  const double total = trace_of(scatter) / images;
  const double unit = total / scatter.rows() + ridge;
  scale_ = std::sqrt(unit);
  if (is_double || total * scatter.cols() / scatter.rows() > kMostConditionInSingle * ridge) {
    factor_ = cholesky_factor<double>(backend, scatter, 1 / (images * unit), ridge / unit);
  } else {
    factor_ = cholesky_factor<float>(backend, scatter, 1 / (images * unit), ridge / unit);
  }
}

template <class Real>
void Whitening::solve(const Buffer<Real>& factor, Transpose transpose, View<Real> rows) const {
  for_each_block(factor.rows, factor.cols, [&](Index first, Index size) {
    backend_.algebra<Real>().solve_rows(square_at(factor.view(), first, size), transpose,
                                        rows.col_range(first, size));
  });
}

Matrix Whitening::solved(const Matrix& rows, Transpose transpose) const {
  return std::visit(
      [&]<class Real>(const Buffer<Real>& factor) {
        const Buffer<Real> work(backend_, rows.rows(), rows.cols(), "whitened rows");
        upload_from_double(backend_, view_of(rows), work.view());
        solve(factor, transpose, work.view());
        return to_host_in_double(backend_, work.view());
      },
      factor_);
}

Matrix Whitening::whiten(const Matrix& images) const {
  return solved(images / scale_, Transpose::kNo);
}

Matrix Whitening::unwhiten_weights(const Matrix& weights) const {
  return solved(weights, Transpose::kYes) / scale_;
}

void Whitening::whiten_up_to_scale(View<float> images) const {
  if (const auto* single = std::get_if<Buffer<float>>(&factor_))
    return solve(*single, Transpose::kNo, images);
  const Buffer<double> work(backend_, std::min(images.rows, kWhitenedAtOnce), images.cols,
                            "whitened rows");
  for_each_block(images.rows, work.rows, [&](Index first, Index count) {
    const View<double> rows = work.row_range(0, count);
    copy(backend_, images.row_range(first, count), rows);
    solve(std::get<Buffer<double>>(factor_), Transpose::kNo, rows);
    copy(backend_, rows, images.row_range(first, count));
  });
}

}  // namespace wac
