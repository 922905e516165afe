// Batches of quadratic programs, judged on the host by their KKT conditions.
#include "host/solvers/conformance/cases.h"
#include "host/solvers/conformance/sample_problem.h"
#include "host/solvers/qp.h"

namespace wac::conformance {
namespace {

template <class Real>
constexpr double kQpTolerance = std::is_same_v<Real, float> ? 1e-4 : 1e-7;

double times_row(const Matrix& matrix, Index row, const Formula& vector, Index problem) {
  double sum = 0;
  for (Index j = 0; j < matrix.cols(); ++j) sum += matrix(row, j) * vector(problem, j);
  return sum;
}

Formula entries_of(const Matrix& matrix) {
  return [&matrix](Index r, Index c) { return matrix(r, c); };
}

struct BoxTerms {
  Formula linear;
  Formula lower;
  Formula upper;
};

// Shifted by the sum's multiplier, the gradient must push each variable only against a bound.
void expect_kkt(const Matrix& hessian, const BoxTerms& terms, const Formula& solution,
                const std::vector<QpOutcome>& outcomes, std::optional<double> sum,
                double tolerance) {
  for (Index k = 0; k < std::ssize(outcomes); ++k) {
    const double shift = sum ? outcomes[k].sum_multiplier : 0;
    double total = 0;
    for (Index i = 0; i < hessian.rows(); ++i) {
      const double a = solution(k, i);
      expect(terms.lower(k, i) <= a && a <= terms.upper(k, i), "a solution keeps its bounds");
      double push = times_row(hessian, i, solution, k) + terms.linear(k, i) + shift;
      if (a == terms.lower(k, i)) push = std::min(push, 0.0);
      if (a == terms.upper(k, i)) push = std::max(push, 0.0);
      expect_close(push, 0, 4 * tolerance, "the KKT violation", k, i);
      total += a;
    }
    if (sum) expect_close(total, *sum, tolerance, "a solution's sum", k);
  }
}

void expect_solved(const QpSolutions& solutions) {
  for (const QpOutcome& outcome : solutions.outcomes) {
    expect(outcome.status == QpStatus::kSolved, "a problem is solved");
  }
}

// The sizes give a GPU teams of one, two and many warps.
template <class Real>
void box_qps(Backend& backend) {
  for (const Index size : {1, 19, 261, 1031}) {
    // Few variables pay to use, which keeps the large problem short.
    const auto cost = [=](Index k, Index i) { return noise(3)(k, i) + 1 - 12.0 / (size + 11); };
    Matrix linear(size > 1000 ? 1 : 2, size);
    for (Index i = 0; i < linear.size(); ++i) linear(i) = static_cast<float>(cost(i / size, i));
    const Matrix hessian = sample_gram(size, 4);
    const auto gram = to_device<Real>(backend, hessian, "a test Hessian");
    const Matrix zeros = Matrix::Zero(1, size);
    const Matrix caps = Matrix::Constant(1, size, 0.25);
    Matrix start = zeros;
    start(0) = 0.125;
    for (const bool keeps_sum : {false, true}) {
      const QpSolutions solutions = solve_box_qps<Real>(
          {backend}, gram, {linear, zeros, caps, start, keeps_sum}, {kQpTolerance<Real>});
      expect_solved(solutions);
      expect_kkt(hessian, {entries_of(linear), constant(0), constant(0.25)},
                 entries_of(solutions.values), solutions.outcomes,
                 keeps_sum ? std::optional(0.125) : std::nullopt, kQpTolerance<Real>);
    }
  }
}

// Every gain ties, so the first step shows which variable a team prefers.
template <class Real>
void qp_ties_go_to_the_lowest_index(Backend& backend) {
  constexpr Index kSize = 261;
  constexpr Index kFirstUseful = 37;
  const auto gram = to_device<Real>(backend, Matrix::Identity(kSize, kSize), "a test Hessian");
  Matrix linear = Matrix::Zero(1, kSize);
  linear.rightCols(kSize - kFirstUseful).setConstant(-1);
  const Matrix zeros = Matrix::Zero(1, kSize);
  const QpSolutions solutions = solve_box_qps<Real>(
      {backend}, gram, {linear, zeros, Matrix::Ones(1, kSize), zeros, false}, {.step_limit = 1});
  expect(solutions.outcomes[0].status == QpStatus::kStepLimit, "the step limit is reported");
  for (Index i = 0; i < kSize; ++i) {
    expect_close(solutions.values(i), i == kFirstUseful ? 1 : 0, 0, "the first step", 0, i);
  }
}

template <class Real>
void svm_qps(Backend& backend) {
  constexpr Index kClasses = 3;
  const Matrix hessian = sample_gram(41, kClasses);
  const auto gram = to_device<Real>(backend, hessian, "a test Hessian");
  const QpSolutions solutions =
      solve_svms<Real>({backend}, gram, sample_labels(hessian.rows(), kClasses), kClasses, 0.5,
                       true, {kQpTolerance<Real>});
  expect_solved(solutions);
  const auto y = [](Index k, Index i) { return i % kClasses == k ? 1.0 : -1.0; };
  const BoxTerms terms{[&](Index k, Index i) { return -y(k, i); },
                       [&](Index k, Index i) { return std::min(0.0, y(k, i) / 2); },
                       [&](Index k, Index i) { return std::max(0.0, y(k, i) / 2); }};
  expect_kkt(hessian, terms, entries_of(solutions.values), solutions.outcomes, 0,
             kQpTolerance<Real>);
}

// Eq. 15 in a = -beta, with the constraint -p'a >= l slack, binding and out of reach.
template <class Real>
void one_class_qps(Backend& backend) {
  const Matrix hessian = sample_gram(23, 3);
  const auto gram = to_device<Real>(backend, hessian, "a test Hessian");
  Matrix transferred(1, hessian.rows());
  for (Index i = 0; i < transferred.size(); ++i) transferred(i) = noise(4)(0, i) / 2;
  const auto p = [&](Index i) { return times_row(hessian, i, entries_of(transferred), 0); };
  const auto solve = [&](std::optional<double> least) {
    return adjust_one_class<Real>({backend}, gram, transferred, {0.125, 0.25, least},
                                  {kQpTolerance<Real>});
  };
  const auto checked_correlation = [&](const QpSolutions& solutions) {
    expect_solved(solutions);
    const double mu = solutions.outcomes[0].correlation_multiplier;
    const auto linear = [&](Index, Index i) { return (0.0625 + mu) * p(i) - hessian(i, i) / 2; };
    expect_kkt(
        hessian, {linear, constant(0), constant(0.25)},
        [&](Index k, Index i) { return -solutions.values(k, i); }, solutions.outcomes, 1,
        kQpTolerance<Real>);
    double correlation = 0;
    for (Index i = 0; i < hessian.rows(); ++i) correlation += p(i) * solutions.values(0, i);
    return correlation;
  };
  const double natural = checked_correlation(solve(std::nullopt));
  expect_close(checked_correlation(solve(natural - 1)), natural, 0, "an unforced correlation");
  expect_close(checked_correlation(solve(natural + 0.05)), natural + 0.05, 10 * kQpTolerance<Real>,
               "a forced correlation");
  expect(solve(1000).outcomes[0].status == QpStatus::kInfeasible, "infeasibility is reported");
}

}  // namespace

void add_qp_cases(Cases& cases) {
  add_in_both_precisions(cases, "box_qps", box_qps<float>, box_qps<double>);
  add_in_both_precisions(cases, "qp_ties_go_to_the_lowest_index",
                         qp_ties_go_to_the_lowest_index<float>,
                         qp_ties_go_to_the_lowest_index<double>);
  add_in_both_precisions(cases, "svm_qps", svm_qps<float>, svm_qps<double>);
  add_in_both_precisions(cases, "one_class_qps", one_class_qps<float>, one_class_qps<double>);
}

}  // namespace wac::conformance
