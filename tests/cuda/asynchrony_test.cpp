// What a GPU's speed depends on and results do not show: allocations, waits and overlap.
#include <gtest/gtest.h>

#include <algorithm>

#include "host/solvers/conformance/sample_problem.h"
#include "tests/cuda/emulated_gpu.h"

namespace wac {
namespace {

// The solver reports progress once per step.
struct StepCounters : Monitor {
  void progress(std::string_view /*task*/, double /*done*/, double /*total*/) override {
    after_step.push_back(controls);
  }
  std::vector<emulation::Controls> after_step;
};

// Collecting the pairs anew, which the solver does once in 24 steps, adds two waits to that step.
TEST(Asynchrony, AnLbfgsStepAllocatesNothingAndWaitsTwice) {
  constexpr Index kSteps = 30;
  const auto backend = open_emulated_gpu();
  conformance::SampleTransfer<double> sample({*backend});
  StepCounters counters;
  solve_transfer({*backend, counters}, sample.problem(),
                 {.lambda1 = 100, .tolerance = 1e-12, .step_limit = kSteps});
  const auto& after = counters.after_step;
  ASSERT_EQ(after.size(), kSteps);
  EXPECT_EQ(after.back().allocations, after.front().allocations);
  std::vector<Index> waits(kSteps - 1);
  for (Index i = 0; i + 1 < kSteps; ++i) waits[i] = after[i + 1].host_waits - after[i].host_waits;
  std::ranges::sort(waits, std::greater{});
  EXPECT_LE(waits[0], 3);
  EXPECT_LE(waits[1], 2);
}

TEST(Asynchrony, WarmCallsNeitherAllocateNorWait) {
  const auto backend = open_emulated_gpu();
  const Buffer<float> a(*backend, 3, 999, "a");
  const Buffer<float> square(*backend, 3, 3, "a square");
  const Buffer<Index> places(*backend, 3, 2, "places", Rows::kPacked);
  const Buffer<Sums> totals(*backend, 3, "totals");
  const auto labels = to_device(*backend, std::vector<std::int32_t>(3), "labels");
  const auto call_everything = [&] {
    fill(*backend, a.view(), 1);
    backend->sum_rows(a.rows, a.cols, RowProducts<float>{a, a}, totals.data);
    multiply_rows(*backend, a, a, square.view());
    backend->algebra<float>().multiply_by_self(a, Transpose::kNo, square, 0);
    backend->algebra<float>().find_smallest(a, places);
    backend->for_each_team(3, CountPairs<float>{{3, 3}, {square, labels.data}, places.data});
    backend->exclusive_scan(places.data, places.size(), 0);
  };
  call_everything();
  const emulation::Controls before = controls;
  call_everything();
  EXPECT_EQ(controls.allocations, before.allocations);
  EXPECT_EQ(controls.host_waits, before.host_waits);
}

// Emulated work runs only when it must, so bytes that cross while the kernel has not run did not
// have to wait for it.
TEST(Asynchrony, UploadsOverlapEarlierKernels) {
  const auto backend = open_emulated_gpu();
  const Buffer<float> device(*backend, 100, "a buffer");
  const std::vector<float> host(device.cols);
  const emulation::Controls before = controls;
  fill(*backend, device.view(), 1);
  for (int i = 0; i < 100 && controls.bytes_sent_to_device == before.bytes_sent_to_device; ++i) {
    upload(*backend, row_view(host.data(), device.cols), device.view());
  }
  EXPECT_GT(controls.bytes_sent_to_device, before.bytes_sent_to_device);
  EXPECT_EQ(controls.kernels_run, before.kernels_run);
}

TEST(Asynchrony, AnEmptyDownloadStillWaits) {
  const auto backend = open_emulated_gpu();
  const Buffer<float> device(*backend, 1, "a buffer");
  const Index before = controls.kernels_run;
  fill(*backend, device.view(), 1);
  backend->download({}, {});
  EXPECT_EQ(controls.kernels_run, before + 1);
}

}  // namespace
}  // namespace wac
