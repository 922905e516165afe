#include "host/images/matrix_solvers.h"

#include "host/core/error.h"
#include "host/images/mapper.h"
#include "host/images/sampling.h"
#include "host/solvers/transfer_objective.h"

namespace wac {
namespace {

Images as_images(const Array& array) { return {{array}, Images::Kind::kFeatures}; }

// An array on the device, with no copy where the processor can use it as it lies. NaN in it then
// shows in the result.
template <class Real>
class OnDevice {
 public:
  OnDevice(Backend& backend, const Array& array, bool adds_ones) {
    if (backend.shares_host_memory() && !adds_ones) view = array.in_memory<Real>();
    if (view.data != nullptr) return;
    storage_ = {backend, array.rows(), array.cols() + (adds_ones ? 1 : 0), "a given matrix"};
    Mapper<Real>(backend, {.parts = {{array.cols()}}}).apply(as_images(array), 0, storage_);
    view = storage_;
  }

  View<const Real> view;

 private:
  Buffer<Real> storage_;
};

template <class Real>
OnDevice<Real> square_on_device(Backend& backend, const Array& array) {
  if (array.rows() != array.cols() || array.rows() == 0)
    throw InputError("{} is {} x {}, but must be square", array.name(), array.rows(), array.cols());
  return {backend, array, false};
}

void require_shape(const Matrix& matrix, const char* name, Index rows, Index cols) {
  if (matrix.rows() != rows || matrix.cols() != cols)
    throw InputError("{} is {} x {}, but must be {} x {}", name, matrix.rows(), matrix.cols(), rows,
                     cols);
}

void require_labels(const Labels& labels, const Array& images, Index classes) {
  if (std::ssize(labels) != images.rows())
    throw InputError("there are {} labels, but {} has {} rows", labels.size(), images.name(),
                     images.rows());
  if (std::ranges::any_of(labels, [&](std::int32_t c) { return c < 0 || c >= classes; }))
    throw InputError("labels must be from 0 to {}", classes - 1);
}

Spectrum check_transfer(Backend& backend, const Matrix& class_gram, const Array& images, Index cols,
                        const Labels& labels, const std::optional<Matrix>& targets,
                        const TransferOptions& options) {
  const Index classes = class_gram.rows();
  require_shape(class_gram, "class_gram", classes, classes);
  if (classes == 0 || !class_gram.isApprox(class_gram.transpose(), 1e-4))
    throw InputError("class_gram must be symmetric");
  require_labels(labels, images, classes);
  if (!(options.lambda1 > 0 && options.lambda2 >= 0 && options.positive_weight > 0 &&
        options.tolerance > 0)) {
    throw InputError(
        "lambda1, positive_weight and tolerance must be above 0, and lambda2 at least 0");
  }
  if (options.lambda2 > 0) require_shape(targets.value_or(Matrix()), "targets", classes, cols);
  return decompose(backend, class_gram);
}

}  // namespace

template <class Real>
void MatrixSolvers<Real>::gram(const Array& rows, const std::optional<Array>& cols,
                               ImageKernel kernel, double gamma, View<Real> host_out) const {
  const ImageMap map{.kernel = kernel,
                     .parts = {{.input_cols = cols.value_or(rows).cols(), .gamma = gamma}},
                     .basis = as_images(cols.value_or(rows))};
  if (!map.compares_with_basis() || !(gamma > 0))
    throw InputError("the kernel must be linear, cosine, rbf or exponential, and gamma above 0");
  map.aligned(as_images(rows));
  const Mirror out(context.backend, host_out, "a Gram matrix");
  Mapper<Real> mapper(context.backend, map);
  cols ? mapper.apply(as_images(rows), 0, out) : mapper.apply_to_basis(out);
  out.download();
}

template <class Real>
TransferSolution MatrixSolvers<Real>::solve_transfer(const Matrix& class_gram, const Array& images,
                                                     const Labels& labels,
                                                     const std::optional<Matrix>& targets,
                                                     const TransferOptions& options) const {
  const Spectrum classes = check_transfer(context.backend, class_gram, images, images.cols() + 1,
                                          labels, targets, options);
  const OnDevice<Real> storage(context.backend, images, true);
  StoredRows<Real> rows(storage.view);
  const ImageBasis<Real> basis = find_image_basis(context, rows, images.rows(), class_gram.rows());
  return wac::solve_transfer<Real>(
      context, {rows, basis, labels, classes, targets ? &*targets : nullptr}, options);
}

template <class Real>
std::pair<double, Matrix> MatrixSolvers<Real>::transfer_loss(
    const Matrix& psi, const Matrix& class_gram, const Array& images, const Labels& labels,
    const std::optional<Matrix>& targets, const TransferOptions& options) const {
  const bool has_bias = psi.cols() != images.cols();
  const Index cols = images.cols() + (has_bias ? 1 : 0);
  const Spectrum classes =
      check_transfer(context.backend, class_gram, images, cols, labels, targets, options);
  require_shape(psi, "psi", class_gram.rows(), cols);
  const OnDevice<Real> storage(context.backend, images, has_bias);
  StoredRows<Real> rows(storage.view);
  const ImageBasis<Real> no_basis;
  TransferObjective<Real> objective(
      context, {rows, no_basis, labels, classes, targets ? &*targets : nullptr, &psi}, options);
  const Buffer<Real> gradient(context.backend, psi.rows(), psi.cols(), "the gradient");
  objective.collect_pairs(0);
  objective.gradient(1, gradient);
  return {objective.read().value, objective.unrotated(gradient)};
}

template <class Real>
QpSolutions MatrixSolvers<Real>::solve_qps(const Array& hessian, const BoxQps& problems,
                                           const QpOptions& options) const {
  const Index count = problems.linear.rows();
  require_shape(problems.linear, "linear", count, hessian.cols());
  for (const Matrix* term : {&problems.lower, &problems.upper, &problems.start}) {
    require_shape(*term, "a bound or the start", term->rows() == 1 ? 1 : count, hessian.cols());
  }
  const auto row = [](const Matrix& term, Index i) {
    return term.row(term.rows() == 1 ? 0 : i).array();
  };
  for (Index i = 0; i < count; ++i) {
    if (!(row(problems.lower, i) <= row(problems.start, i) &&
          row(problems.start, i) <= row(problems.upper, i))
             .all()) {
      throw InputError("the start of problem {} is not within its bounds", i);
    }
  }
  return solve_box_qps<Real>(context, square_on_device<Real>(context.backend, hessian).view,
                             problems, options);
}

template <class Real>
QpSolutions MatrixSolvers<Real>::solve_svms(const Array& gram, const Labels& labels, double cost,
                                            bool has_free_bias, const QpOptions& options) const {
  require_labels(labels, gram, gram.rows());
  if (!(cost > 0)) throw InputError("cost must be above 0");
  return wac::solve_svms<Real>(context, square_on_device<Real>(context.backend, gram).view, labels,
                               class_count(labels), cost, has_free_bias, options);
}

template <class Real>
QpSolutions MatrixSolvers<Real>::adjust_one_class(const Array& gram, const Matrix& transferred,
                                                  const OneClassAdjustment& adjustment,
                                                  const QpOptions& options) const {
  require_shape(transferred, "transferred", transferred.rows(), gram.cols());
  return wac::adjust_one_class<Real>(context, square_on_device<Real>(context.backend, gram).view,
                                     transferred, adjustment, options);
}

template struct MatrixSolvers<float>;
template struct MatrixSolvers<double>;

}  // namespace wac
