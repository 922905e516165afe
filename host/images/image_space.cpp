#include "host/images/image_space.h"

#include <optional>

#include "host/core/error.h"
#include "host/images/fit_map.h"
#include "host/images/mapped_rows.h"
#include "host/images/sampling.h"
#include "host/solvers/structured.h"
#include "host/solvers/transfer.h"

namespace wac {
namespace {

void append_zero_column(Matrix& matrix) {
  matrix.conservativeResizeLike(Matrix::Zero(matrix.rows(), matrix.cols() + 1));
}

template <class Real>
class DeviceImageSpace final : public ImageSpace {
 public:
  DeviceImageSpace(const Context& context, std::shared_ptr<Mapper<Real>> mapper, Images images,
                   Labels labels, const Layout& layout, Role role)
      : context_(context),
        backend_(context.backend),
        mapper_(std::move(mapper)),
        images_(std::move(images)),
        labels_(std::move(labels)),
        pair_limit_(layout.pair_limit),
        role_(role),
        rows_(backend_, *mapper_, images_, context.ranks.share_of(images_.rows()), layout,
              role == Role::kBasis && context.ranks.count() == 1) {}

  std::unique_ptr<ImageSpace> alongside(Images images, Labels labels,
                                        const Layout& layout) override {
    return std::make_unique<DeviceImageSpace>(context_.alone(), mapper_, std::move(images),
                                              std::move(labels), layout, Role::kOther);
  }

  Backend& backend() const override { return backend_; }
  const ImageMap& map() const override { return mapper_->map(); }
  const Images& images() const override { return images_; }
  const Labels& labels() const override { return labels_; }
  Role role() const override { return role_; }

  Matrix rows() override {
    Matrix all(rows_.rows(), rows_.cols());
    for (Index t = 0; t < rows_.tiles(); ++t) {
      download_as_double(backend_, rows_.tile(t),
                         view_of(all).row_range(t * rows_.tile_rows(), rows_.rows_in(t)));
    }
    return all;
  }

  DeviceClassifiers upload(const Matrix& classifiers) override {
    return to_device<Real>(backend_, classifiers, "classifiers");
  }

  void score(const DeviceClassifiers& classifiers, const ScoreVisitor& visit) override {
    const auto& weights = std::get<Buffer<Real>>(classifiers);
    const Buffer<Real> products(backend_, std::min(rows_.tile_rows(), rows_.rows()), weights.rows,
                                "a tile of scores");
    for (Index t = 0; t < rows_.tiles(); ++t) {
      context_.monitor.progress("Scoring images", t, rows_.tiles());
      const View<Real> own = products.row_range(0, rows_.rows_in(t));
      rows_.score(t, weights, own);
      if constexpr (std::is_same_v<Real, float>) {
        visit(t * rows_.tile_rows(), own);
      } else {
        const Buffer<float> rounded(backend_, own.rows, own.cols, "a tile of scores");
        copy(backend_, own, rounded.view());
        visit(t * rows_.tile_rows(), rounded);
      }
    }
  }

  void copy_rows(View<float> on_device) override {
    if constexpr (std::is_same_v<Real, float>) return mapper_->apply(images_, 0, on_device);
    for (Index t = 0; t < rows_.tiles(); ++t) {
      copy(backend_, rows_.tile(t).col_range(0, on_device.cols),
           on_device.row_range(t * rows_.tile_rows(), rows_.rows_in(t)));
    }
  }

  Moments moments(Index classes, Index block) override {
    return find_moments(context_, rows_, labels_, classes, block);
  }

  TransferSolution transfer(const Spectrum& classes, const Matrix* targets, const Matrix* start,
                            TransferOptions options) override {
    if (!eigenbasis_)
      eigenbasis_ = find_image_basis(context_, rows_, images_.rows(), classes.values.size());
    options.pair_limit = pair_limit_;
    return solve_transfer<Real>(context_, {rows_, *eigenbasis_, labels_, classes, targets, start},
                                options);
  }

  TransferSolution structured_svm(const Matrix& class_gram,
                                  const TransferOptions& options) override {
    if (const Index pairs = rows_.rows() * class_gram.rows(); pairs > pair_limit_) {
      throw InputError("{} needs {} for its pairs of an image and a class, and memory lacks room",
                       options.name, describe_bytes(2.0 * sizeof(Real) * pairs));
    }
    return solve_structured(context_, rows_, labels_, class_gram, options);
  }

  QpSolutions kernel_svms(double cost, const QpOptions& options) override {
    QpSolutions svms = solve_svms<Real>(context_, kernel_gram(), labels_, class_count(labels_),
                                        cost, true, options);
    append_zero_column(svms.values);
    for (Index c = 0; c < svms.values.rows(); ++c) {
      svms.values(c, svms.values.cols() - 1) = svms.outcomes[c].sum_multiplier;
    }
    return svms;
  }

  QpSolutions linear_svms(double cost, const QpOptions& options) override {
    QpSolutions svms = solve_svms<Real>(context_, linear_gram(), labels_, class_count(labels_),
                                        cost, false, options);
    svms.values = combine_images<Real>(backend_, svms.values, basis_rows());
    return svms;
  }

  QpSolutions adjust_one_class(const Matrix& transferred, const OneClassAdjustment& adjustment,
                               const QpOptions& options) override {
    QpSolutions adjusted = wac::adjust_one_class<Real>(
        context_, kernel_gram(), transferred.leftCols(transferred.cols() - 1), adjustment, options);
    append_zero_column(adjusted.values);
    return adjusted;
  }

  Vector squared_lengths(const Matrix& classifiers) override {
    const Matrix weights = classifiers.leftCols(classifiers.cols() - 1);
    return combine_images<Real>(backend_, weights, kernel_gram())
        .cwiseProduct(weights)
        .rowwise()
        .sum();
  }

  QpSolutions adjust_hyperplanes(const Matrix& priors, const Matrix& transferred,
                                 const HyperplaneAdjustment& adjustment,
                                 const QpOptions& options) override {
    return wac::adjust_hyperplanes<Real>(context_, linear_gram(), basis_rows(), priors, transferred,
                                         adjustment, options);
  }

 private:
  View<const Real> basis_rows() {
    if (rows_.is_cached_basis()) return rows_.cached();
    if (basis_rows_.data == nullptr) {
      basis_rows_ = {backend_, map().basis.rows(), map().cols(), "the basis images' rows"};
      mapper_->apply_to_basis(basis_rows_);
    }
    return basis_rows_;
  }

  View<const Real> kernel_gram() { return basis_rows().col_range(0, map().cols() - 1); }

  View<const Real> linear_gram() {
    if (linear_gram_.data == nullptr) {
      const View<const Real> rows = basis_rows();
      linear_gram_ = {backend_, rows.rows, rows.rows, "the image Gram matrix"};
      backend_.algebra<Real>().multiply_by_self(rows, Transpose::kNo, linear_gram_, 0);
    }
    return linear_gram_;
  }

  Context context_;
  Backend& backend_;
  std::shared_ptr<Mapper<Real>> mapper_;
  Images images_;
  Labels labels_;
  Index pair_limit_;
  Role role_;
  MappedRows<Real> rows_;
  std::optional<ImageBasis<Real>> eigenbasis_;
  Buffer<Real> basis_rows_;
  Buffer<Real> linear_gram_;
};

}  // namespace

std::unique_ptr<ImageSpace> ImageSpace::make(const Context& context, const ImageMap& map,
                                             Images images, Labels labels, const Layout& layout,
                                             Role role) {
  const auto make_in = [&]<class Real>(Real) -> std::unique_ptr<ImageSpace> {
    return std::make_unique<DeviceImageSpace<Real>>(
        context, std::make_shared<Mapper<Real>>(context.backend, map), std::move(images),
        std::move(labels), layout, role);
  };
  return map.is_double ? make_in(double{}) : make_in(float{});
}

std::unique_ptr<ImageSpace> ImageSpace::fit(const Context& context, const Images& images,
                                            const Labels& labels, const ImageOptions& options,
                                            const MemoryPlan& plan) {
  return make(context, fit_image_map(context, images, labels, options, plan.basis_size), images,
              labels, plan.layout, plan.basis_size == images.rows() ? Role::kBasis : Role::kOther);
}

ScoreVisitor ImageSpace::into(Scores& all) const {
  return [this, &all](Index first, View<float> tile) {
    download(backend(), tile, view_of(all).row_range(first, tile.rows));
  };
}

Scores ImageSpace::scores(const Matrix& classifiers) {
  Scores all = large_matrix<float>(images().rows(), classifiers.rows());
  score(upload(classifiers), into(all));
  return all;
}

}  // namespace wac
