#include "host/solvers/qp.h"

#include "host/core/error.h"

namespace wac {
namespace {

// The device's storage for up to kQpsAtOnce problems, and the loop over such groups.
template <class Real>
class QpRunner {
 public:
  struct Group {
    Index first;
    Index count;
    View<Real> linear;
    View<Real> direction;
    View<Real> solution;
    std::vector<Correlation> correlations;
    View<const Real> lower;
    View<const Real> upper;
    bool starts_at_zero = true;
  };

  QpRunner(const Context& context, View<const Real> gram, Index problems, bool keeps_sum,
           const QpOptions& options)
      : context_(context),
        backend_(context.backend),
        gram_(gram),
        problems_(problems),
        keeps_sum_(keeps_sum),
        options_(options),
        linear_(backend_, std::min(problems, kQpsAtOnce), gram.cols, "QP linear terms"),
        direction_(backend_, linear_.rows, gram.cols, "QP correlation terms"),
        solution_(backend_, linear_.rows, gram.cols, "QP solutions"),
        gradient_(backend_, linear_.rows, gram.cols, "QP gradients"),
        freedom_(backend_, linear_.rows, gram.cols, "QP bound states"),
        diagonal_(backend_, gram.cols, "the Gram matrix's diagonal"),
        correlations_(backend_, linear_.rows, "QP constraints"),
        outcomes_(backend_, linear_.rows, "QP outcomes") {
    copy(backend_, View<const Real>{gram.data, gram.rows, 1, gram.stride + 1},
         View<Real>{diagonal_.data, gram.rows, 1, 1});
  }

  View<const Real> diagonal() const { return diagonal_; }

  // `pose` fills in a group, whose direction and solution start at zero. The ranks divide the
  // problems among them.
  template <class Pose>
  QpSolutions run(Pose pose) {
    Matrix values = large_matrix<double>(problems_, gram_.cols);
    if (context_.ranks.count() > 1) values.setZero();
    std::vector<QpOutcome> outcomes(problems_, QpOutcome{});
    const Share share = context_.ranks.share_of(problems_);
    for (Index done = 0; done < share.count; done += kQpsAtOnce) {
      context_.monitor.progress("Solving QPs", done, share.count);
      const Index count = std::min(kQpsAtOnce, share.count - done);
      Group group{share.first + done,
                  count,
                  linear_.row_range(0, count),
                  direction_.row_range(0, count),
                  solution_.row_range(0, count),
                  std::vector<Correlation>(count)};
      fill(backend_, group.direction, 0);
      fill(backend_, group.solution, 0);
      pose(group);
      solve(group, std::span(outcomes).subspan(group.first, count));
      download_as_double(backend_, group.solution, view_of(values).row_range(group.first, count));
    }
    share_results(values, outcomes);
    return {std::move(values), std::move(outcomes)};
  }

 private:
  void solve(const Group& group, std::span<QpOutcome> outcomes) {
    upload(backend_, row_view(group.correlations.data(), group.count),
           correlations_.col_range(0, group.count));
    const double tolerance =
        std::max<double>(options_.tolerance, 16 * std::numeric_limits<Real>::epsilon());
    using Pass = typename QpBatch<Real>::Pass;
    const View<Real> gradient = gradient_.row_range(0, group.count);
    for (const Pass pass : {Pass::kSolve, Pass::kPolish, Pass::kJudge}) {
      const bool is_at_zero = pass == Pass::kSolve && group.starts_at_zero;
      is_at_zero ? fill(backend_, gradient, 0)
                 : backend_.algebra<Real>().multiply_sparse(group.solution, gram_, gradient);
      backend_.for_each_team(
          group.count,
          QpBatch<Real>{gram_, diagonal_.data, group.linear, group.lower, group.upper, keeps_sum_,
                        group.direction, correlations_.data, tolerance, options_.step_limit, pass,
                        group.solution, gradient, freedom_, outcomes_.data});
      if (pass == Pass::kSolve) continue;
      download(backend_, outcomes_.col_range(0, group.count),
               row_view(outcomes.data(), group.count));
      if (std::ranges::none_of(outcomes,
                               [&](const QpOutcome& o) { return o.kkt_residual > tolerance; }))
        return;
    }
  }

  // Each rank's results are zero outside its share.
  void share_results(Matrix& values, std::vector<QpOutcome>& outcomes) const {
    if (context_.ranks.count() == 1) return;
    context_.ranks.sum(std::span(values.data(), values.size()));
    for (QpOutcome& o : outcomes) {
      std::array fields{static_cast<double>(o.status), static_cast<double>(o.steps), o.kkt_residual,
                        o.sum_multiplier, o.correlation_multiplier};
      context_.ranks.sum(fields);
      o = {static_cast<QpStatus>(fields[0]), static_cast<Index>(fields[1]), fields[2], fields[3],
           fields[4]};
    }
  }

  const Context& context_;
  Backend& backend_;
  View<const Real> gram_;
  Index problems_;
  bool keeps_sum_;
  QpOptions options_;
  Buffer<Real> linear_;
  Buffer<Real> direction_;
  Buffer<Real> solution_;
  Buffer<Real> gradient_;
  Buffer<std::int32_t> freedom_;
  Buffer<Real> diagonal_;
  Buffer<Correlation> correlations_;
  Buffer<QpOutcome> outcomes_;
};

// The bounds 0 <= a <= cap, for any number of problems.
template <class Real>
struct CappedBox {
  CappedBox(Backend& backend, Index size, double cap) : bounds(backend, 2, size, "QP bounds") {
    fill(backend, bounds.row_range(0, 1), 0);
    fill(backend, bounds.row_range(1, 1), static_cast<Real>(cap));
  }

  void impose_on(typename QpRunner<Real>::Group& group) const {
    group.lower = repeat(bounds.row_range(0, 1), group.count);
    group.upper = repeat(bounds.row_range(1, 1), group.count);
  }

  Buffer<Real> bounds;
};

// Sets `out` to the point of the capped simplex that minimizes costs'a.
template <class Real>
void fill_cheapest(Backend& backend, In<Real> costs, double cap, View<Real> out) {
  const Index filled = std::min<double>(std::ceil(1 / cap), costs.cols);
  const Buffer<Index> places(backend, costs.rows, filled, "the cheapest images");
  backend.algebra<Real>().find_smallest(costs, places);
  fill(backend, out, 0);
  for_each(backend, places, FillCappedSimplex<Real>{places, cap, out});
}

void mark_infeasible(QpSolutions& solutions, std::vector<double>& is_infeasible, Ranks& ranks) {
  ranks.sum(is_infeasible);
  for (std::size_t i = 0; i < is_infeasible.size(); ++i) {
    QpStatus& status = solutions.outcomes[i].status;
    if (is_infeasible[i] > 0 && status == QpStatus::kSolved) status = QpStatus::kInfeasible;
  }
}

}  // namespace

std::string_view describe(QpStatus status) {
  switch (status) {
    case QpStatus::kSolved:
      return "solved";
    case QpStatus::kStepLimit:
      return "step limit";
    case QpStatus::kInfeasible:
      return "infeasible";
    case QpStatus::kNotFinite:
      break;
  }
  return "not finite";
}

template <class Real>
QpSolutions solve_box_qps(const Context& context, In<Real> gram, const BoxQps& problems,
                          const QpOptions& options) {
  Backend& backend = context.backend;
  const Index count = problems.linear.rows();
  const auto put = [&](const Matrix& values) {
    return to_device<Real>(backend, values, "QP terms");
  };
  const std::array terms{put(problems.linear), put(problems.start), put(problems.lower),
                         put(problems.upper)};
  return QpRunner<Real>(context, gram, count, problems.keeps_sum, options).run([&](auto& group) {
    const auto rows_of = [&](View<Real> term) {
      return (term.rows == 1 ? repeat(term, count) : term).row_range(group.first, group.count);
    };
    group.linear = rows_of(terms[0]);
    copy(backend, rows_of(terms[1]), group.solution);
    group.starts_at_zero = false;
    group.lower = rows_of(terms[2]);
    group.upper = rows_of(terms[3]);
  });
}

// With y = 1 for the class and -1 for the rest: minimize 1/2 a'Ka - y'a, 0 <= y a <= C.
template <class Real>
QpSolutions solve_svms(const Context& context, In<Real> gram, std::span<const std::int32_t> labels,
                       Index classes, double cost, bool has_free_bias, const QpOptions& options) {
  Backend& backend = context.backend;
  const Buffer<std::int32_t> device_labels(backend, gram.cols, "labels");
  upload(backend, row_view(labels.data(), gram.cols), device_labels.view());
  const Buffer<Real> lower(backend, std::min(classes, kQpsAtOnce), gram.cols, "SVM bounds");
  const Buffer<Real> upper(backend, lower.rows, gram.cols, "SVM bounds");
  return QpRunner<Real>(context, gram, classes, has_free_bias, options).run([&](auto& group) {
    for_each(backend, group.linear,
             PoseSvms<Real>{device_labels.data, group.first, static_cast<Real>(cost), group.linear,
                            lower, upper});
    group.lower = lower;
    group.upper = upper;
  });
}

// With a = -beta and p = K' beta_DT, half of Eq. 15 is 1/2 a'K'a + 1/2 (zeta p - diag K')'a over
// the capped simplex, and its correlation constraint is -p'a >= l.
template <class Real>
QpSolutions adjust_one_class(const Context& context, In<Real> gram, const Matrix& transferred,
                             const OneClassAdjustment& adjustment, const QpOptions& options) {
  if (adjustment.cap * gram.cols < 1 - 1e-9) {
    throw InputError("one_class_cap is {}, but with {} images it must be at least {:.3g}",
                     adjustment.cap, gram.cols, 1.0 / gram.cols);
  }
  Backend& backend = context.backend;
  const CappedBox<Real> box(backend, gram.cols, adjustment.cap);
  std::vector<double> is_infeasible(transferred.rows());
  QpRunner<Real> runner(context, gram, transferred.rows(), true, options);
  QpSolutions solutions = runner.run([&](auto& group) {
    box.impose_on(group);
    upload_from_double(backend, view_of(transferred).row_range(group.first, group.count),
                       group.linear);
    if (adjustment.zeta != 0 || adjustment.min_correlation)
      multiply(backend, group.linear, gram, group.direction);
    for_each(backend, group.linear,
             Blend<Real>{static_cast<Real>(adjustment.zeta / 2), group.direction, -0.5,
                         repeat(runner.diagonal(), group.count), group.linear});
    if (adjustment.min_correlation) {
      fill_cheapest(backend, group.direction, adjustment.cap, group.solution);
      const Buffer<Sums> least(backend, group.count, "the reachable correlations");
      backend.sum_rows(group.count, gram.cols, RowProducts<Real>{group.direction, group.solution},
                       least.data);
      const std::vector<Sums> least_products = to_vector(backend, least.view());
      for (Index i = 0; i < group.count; ++i) {
        if (-least_products[i].first < *adjustment.min_correlation) {
          is_infeasible[group.first + i] = 1;
        } else {
          group.correlations[i] = {-*adjustment.min_correlation, 0, -1};
        }
      }
    }
    fill_cheapest(backend, group.linear, adjustment.cap, group.solution);
    group.starts_at_zero = false;
  });
  solutions.values *= -1;
  mark_infeasible(solutions, is_infeasible, context.ranks);
  return solutions;
}

// The dual: minimize 1/2 a'XX'a - (Xv)'a for 0 <= a <= C; then c = (v - X'a) / 2. The correlation
// constraint d'c >= l raises v from the prior to prior + mu d.
template <class Real>
QpSolutions adjust_hyperplanes(const Context& context, In<Real> gram, In<Real> images,
                               const Matrix& priors, const Matrix& transferred,
                               const HyperplaneAdjustment& adjustment, const QpOptions& options) {
  Backend& backend = context.backend;
  const CappedBox<Real> box(backend, gram.cols, adjustment.cost);
  std::vector<double> is_infeasible(priors.rows());
  QpSolutions solutions =
      QpRunner<Real>(context, gram, priors.rows(), false, options).run([&](auto& group) {
        box.impose_on(group);
        const auto score_negated = [&](const Matrix& planes, View<Real> out) {
          const auto negated =
              to_device<Real>(backend, -planes.middleRows(group.first, group.count), "hyperplanes");
          multiply_rows(backend, negated, images, out);
        };
        score_negated(priors, group.linear);
        if (!adjustment.min_correlation) return;
        score_negated(transferred, group.direction);
        for (Index i = 0; i < group.count; ++i) {
          const auto d = transferred.row(group.first + i);
          if (d.squaredNorm() == 0) {
            is_infeasible[group.first + i] = *adjustment.min_correlation > 0 ? 1 : 0;
          } else {
            group.correlations[i] = {
                d.dot(priors.row(group.first + i)) - 2 * *adjustment.min_correlation,
                d.squaredNorm(), 1};
          }
        }
      });

  solutions.values = (priors - combine_images<Real>(backend, solutions.values, images)) / 2;
  for (Index i = 0; i < priors.rows() && adjustment.min_correlation; ++i) {
    solutions.values.row(i) +=
        solutions.outcomes[i].correlation_multiplier / 2 * transferred.row(i);
  }
  mark_infeasible(solutions, is_infeasible, context.ranks);
  return solutions;
}

#define WAC_INSTANTIATE(Real)                                                                      \
  template QpSolutions solve_box_qps<Real>(const Context&, In<Real>, const BoxQps&,                \
                                           const QpOptions&);                                      \
  template QpSolutions solve_svms<Real>(const Context&, In<Real>, std::span<const std::int32_t>,   \
                                        Index, double, bool, const QpOptions&);                    \
  template QpSolutions adjust_one_class<Real>(const Context&, In<Real>, const Matrix&,             \
                                              const OneClassAdjustment&, const QpOptions&);        \
  template QpSolutions adjust_hyperplanes<Real>(const Context&, In<Real>, In<Real>, const Matrix&, \
                                                const Matrix&, const HyperplaneAdjustment&,        \
                                                const QpOptions&);
WAC_INSTANTIATE(float)
WAC_INSTANTIATE(double)
#undef WAC_INSTANTIATE

}  // namespace wac
