#include "host/descriptions/class_kernel.h"

#include <Eigen/LU>

#include "host/core/parallel.h"
#include "host/device/cpu/cholesky.h"
#include "host/device/host_products.h"

namespace wac {
namespace {

using Shape = ClassKernelOptions::Shape;

Shape shape_for(const ClassViews::ByKind& view, const ClassKernelOptions& options) {
  if (view.kind->form == DescriptionKind::Form::kGramRow) return Shape::kPrecomputed;
  if (view.kind->form == DescriptionKind::Form::kAside) return Shape::kLinear;
  return options.shape.value_or(view.is_standardized ? Shape::kRbf : Shape::kCosine);
}

// An empty total is zero.
void accumulate(Matrix& total, double weight, Matrix values) {
  const bool is_first = total.size() == 0;
  if (is_first) total.swap(values);
  for_each_row(total, [&](Index r) {
    if (is_first) total.row(r) *= weight;
    if (!is_first) total.row(r) += weight * values.row(r);
  });
}

}  // namespace

std::map<std::string_view, double> ClassKernelOptions::usual_weights() {
  std::map<std::string_view, double> usual;
  for (const DescriptionKind& kind : all_description_kinds()) usual[kind.name] = kind.usual_weight;
  return usual;
}

void ClassKernelOptions::declare(Keys& keys) {
  keys.add("class_kernel", shape, "auto is cosine, or rbf for standardized features",
           one_of("linear|cosine|rbf|exponential|precomputed"));
  keys.add("class_bandwidth", bandwidth, "as a multiple of the classes' mean (squared) distance",
           kPositive);
  keys.add("class_centring", centring, "centre the class kernel on the seen classes");
  keys.add("class_ridge", ridge, "added to G's diagonal, relative to its mean", kNonNegative);
  for (const DescriptionKind& kind : all_description_kinds()) {
    if (kind.weight_key.empty()) continue;
    keys.add(std::string(kind.weight_key), weights[kind.name],
             fmt::format("of the {} among the kinds of description", kind.name), kNonNegative);
  }
}

ClassKernel::ClassKernel(const ClassViews& seen, const ClassKernelOptions& options) {
  double total = 0;
  for (const auto& view : seen.kinds) total += options.weights.at(view.kind->name);
  if (total == 0 && !seen.kinds.empty())
    throw InputError("the weight of every kind of description that the classes have is 0");
  if (total == 0) gram_.setIdentity(seen.size(), seen.size());

  for (const ClassViews::ByKind& view : seen.kinds) {
    Term& term = terms_.emplace_back(Term{shape_for(view, options),
                                          options.weights.at(view.kind->name) / total,
                                          view.squared_lengths, view.is_described});
    if (term.weight == 0) continue;
    const Vector shares = view.is_described / std::max(view.is_described.sum(), 1.0);
    const auto spread_of = [&](const Matrix& gram) {
      return shares.dot(gram.diagonal() - gram * shares);
    };
    Matrix gram = view.products();
    if (const double squared_distance = 2 * spread_of(gram); squared_distance > 0) {
      const bool is_squared = term.shape == Shape::kRbf;
      term.gamma =
          1 / (options.bandwidth * (is_squared ? squared_distance : std::sqrt(squared_distance)));
    }
    term.compare(view, gram);
    if (options.centring && term.shape != Shape::kPrecomputed) {
      const double spread = spread_of(gram);
      term.factor = spread > 1e-9 * shares.dot(gram.diagonal()) ? 1 / spread : 0;
      term.means = gram * shares;
      term.centre(view, gram);
    }
    gram.diagonal().array() += shares.dot(gram.diagonal()) * (1 - view.is_described.array());
    accumulate(gram_, term.weight, std::move(gram));
  }
  if (options.shape != Shape::kPrecomputed) gram_.diagonal().array() += options.ridge * scale();
}

void ClassKernel::Term::compare(const ClassViews::ByKind& classes, Matrix& values) const {
  const auto inverse_roots = [](const Vector& squared) -> Eigen::Array<double, 1, Eigen::Dynamic> {
    return (squared.array() > 0).select(squared.array().rsqrt(), 0);
  };
  const auto of_rows = inverse_roots(classes.squared_lengths);
  const auto of_cols = inverse_roots(seen_squared_lengths);
  for_each_row(values, [&](Index r) {
    auto row = values.row(r).array();
    if (shape == Shape::kCosine) row *= of_rows(r) * of_cols;
    if (shape == Shape::kRbf || shape == Shape::kExponential) {
      row =
          (classes.squared_lengths(r) + seen_squared_lengths.transpose().array() - 2 * row).max(0);
      if (shape == Shape::kExponential) row = row.sqrt();
      row = (-gamma * row).exp();
    }
    row *= classes.is_described(r) * seen_is_described.transpose().array();
  });
}

void ClassKernel::Term::centre(const ClassViews::ByKind& classes, Matrix& values) const {
  if (means.size() == 0) return;
  const Vector shares = seen_is_described / std::max(seen_is_described.sum(), 1.0);
  for_each_row(values, [&](Index r) {
    auto row = values.row(r);
    row -= means.transpose();
    const double own_mean = row.dot(shares);
    row = factor * classes.is_described(r) * (row.array() - own_mean) *
          seen_is_described.transpose().array();
  });
}

Matrix ClassKernel::to_seen(const ClassViews& classes) const {
  if (terms_.empty()) return Matrix::Zero(classes.size(), gram_.cols());
  Matrix total;
  for (std::size_t k = 0; k < terms_.size(); ++k) {
    if (terms_[k].weight == 0) continue;
    Matrix values = classes.kinds[k].products();
    terms_[k].compare(classes.kinds[k], values);
    terms_[k].centre(classes.kinds[k], values);
    accumulate(total, terms_[k].weight, std::move(values));
  }
  return total;
}

ClassRegression::ClassRegression(const ClassKernel& kernel, const Vector& ridges)
    : factor_(large_matrix<double>(ridges.size(), ridges.size())) {
  const auto regularize = [&] {
    for_each_row(factor_, [&](Index r) { factor_.row(r) = kernel.gram().row(r); });
    // Centring makes G singular, so there is always a trace of a ridge.
    factor_.diagonal() += kernel.scale() * ridges.cwiseMax(1e-8);
  };
  regularize();
  // A precomputed kernel need not be positive definite.
  is_inverse_ = !cpu::factorize(view_of(factor_));
  if (!is_inverse_) return;
  regularize();
  factor_ = factor_.inverse().eval();
}

Matrix ClassRegression::of(Matrix rows) const {
  if (is_inverse_) return product(rows, factor_);
  for (const Transpose transpose : {Transpose::kNo, Transpose::kYes})
    cpu::solve_rows(view_of(factor_), transpose, view_of(rows));
  return rows;
}

}  // namespace wac
