#include "host/descriptions/class_kernel.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

namespace wac {
namespace {

using Shape = ClassKernelOptions::Shape;

Shape shape_for(const ClassViews::ByKind& view, const ClassKernelOptions& options) {
  if (view.kind->form == DescriptionKind::Form::kGramRow) return Shape::kPrecomputed;
  if (view.kind->form == DescriptionKind::Form::kAside) return Shape::kLinear;
  return options.shape.value_or(view.is_standardized ? Shape::kRbf : Shape::kCosine);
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
  gram_ = (total > 0 ? 0.0 : 1.0) * Matrix::Identity(seen.size(), seen.size());

  for (const ClassViews::ByKind& view : seen.kinds) {
    Term& term = terms_.emplace_back(Term{shape_for(view, options),
                                          options.weights.at(view.kind->name) / total,
                                          view.squared_lengths, view.is_described});
    if (term.weight == 0) continue;
    const Vector shares = view.is_described / std::max(view.is_described.sum(), 1.0);
    const auto spread_of = [&](const Matrix& gram) {
      return shares.dot(gram.diagonal() - gram * shares);
    };
    if (const double squared_distance = 2 * spread_of(view.products); squared_distance > 0) {
      const bool is_squared = term.shape == Shape::kRbf;
      term.gamma =
          1 / (options.bandwidth * (is_squared ? squared_distance : std::sqrt(squared_distance)));
    }
    Matrix gram = term.values(view);
    if (options.centring && term.shape != Shape::kPrecomputed) {
      const double spread = spread_of(gram);
      term.factor = spread > 1e-9 * shares.dot(gram.diagonal()) ? 1 / spread : 0;
      term.means = gram * shares;
      gram = term.values(view);
    }
    gram.diagonal().array() += shares.dot(gram.diagonal()) * (1 - view.is_described.array());
    gram_ += term.weight * gram;
  }
  if (options.shape != Shape::kPrecomputed) gram_.diagonal().array() += options.ridge * scale();
}

Matrix ClassKernel::Term::values(const ClassViews::ByKind& classes) const {
  Matrix values = classes.products;
  if (shape == Shape::kCosine) {
    const Matrix lengths = (classes.squared_lengths * seen_squared_lengths.transpose()).cwiseSqrt();
    values = (lengths.array() > 0).select(values.cwiseQuotient(lengths), 0);
  } else if (shape == Shape::kRbf || shape == Shape::kExponential) {
    values = ((-2 * values).colwise() + classes.squared_lengths).rowwise() +
             seen_squared_lengths.transpose();
    values = values.cwiseMax(0);
    if (shape == Shape::kExponential) values = values.cwiseSqrt();
    values = (-gamma * values).array().exp();
  }
  if (means.size() > 0) {
    values.rowwise() -= means.transpose();
    values.colwise() -=
        (values * seen_is_described / std::max(seen_is_described.sum(), 1.0)).eval();
  }
  return (factor * classes.is_described).asDiagonal() * values * seen_is_described.asDiagonal();
}

Matrix ClassKernel::to_seen(const ClassViews& classes) const {
  Matrix values = Matrix::Zero(classes.size(), gram_.cols());
  for (std::size_t k = 0; k < terms_.size(); ++k) {
    if (terms_[k].weight > 0) values += terms_[k].weight * terms_[k].values(classes.kinds[k]);
  }
  return values;
}

Matrix ClassKernel::regress(const Matrix& rows, const Vector& ridges) const {
  // Centring makes G singular, so there is always a trace of a ridge.
  Matrix regularized = gram_;
  regularized.diagonal() += scale() * ridges.cwiseMax(1e-8);
  const Eigen::LLT<Matrix> cholesky(regularized);
  // A precomputed kernel need not be positive definite.
  if (cholesky.info() != Eigen::Success)
    return regularized.partialPivLu().solve(rows.transpose()).transpose();
  return cholesky.solve(rows.transpose()).transpose();
}

}  // namespace wac
