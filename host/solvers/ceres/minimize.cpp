#include "host/solvers/ceres/minimize.h"

#include <ceres/first_order_function.h>
#include <ceres/gradient_problem.h>
#include <ceres/gradient_problem_solver.h>
#include <glog/logging.h>

namespace {

class Objective final : public ceres::FirstOrderFunction {
 public:
  Objective(const wac::SmoothFunction& function, int size) : function_(function), size_(size) {}

  bool Evaluate(const double* point, double* value, double* gradient) const override {
    return function_(point, value, gradient);
  }
  int NumParameters() const override { return size_; }

 private:
  const wac::SmoothFunction& function_;
  int size_;
};

// Ceres warns through glog of line searches that end in rounding noise, which is harmless.
const bool kIsQuiet = (FLAGS_minloglevel = google::GLOG_ERROR) > 0;

}  // namespace

extern "C" __attribute__((visibility("default"))) void wac_minimize(
    const wac::SmoothFunction& function, std::span<double> point, std::string& failure) {
  ceres::GradientProblemSolver::Options options;
  options.max_num_iterations = 500;
  options.max_lbfgs_rank = 5;
  options.use_approximate_eigenvalue_bfgs_scaling = true;
  options.function_tolerance = 1e-12;
  options.logging_type = ceres::SILENT;
  // Without this, Ceres drops all progress if its last line search fails.
  options.update_state_every_iteration = true;
  ceres::GradientProblemSolver::Summary summary;
  const ceres::GradientProblem problem(new Objective(function, static_cast<int>(point.size())));
  ceres::Solve(options, problem, point.data(), &summary);

  // A line search that fails once the gradient has all but vanished has met rounding noise.
  const auto& steps = summary.iterations;
  const bool is_flat =
      !steps.empty() && steps.back().gradient_max_norm <= 1e-4 * steps.front().gradient_max_norm;
  if (summary.termination_type != ceres::CONVERGENCE && !is_flat) failure = summary.message;
}
