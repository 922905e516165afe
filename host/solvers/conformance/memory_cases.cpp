// Allocation, copies, and their order with respect to kernels.
#include <numeric>

#include "host/device/operations.h"
#include "host/solvers/conformance/cases.h"

namespace wac::conformance {
namespace {

void allocations_are_aligned(Backend& backend) {
  expect(backend.describe().free_bytes > 0, "the device has free memory");
  for (const Index bytes : {0, 1, 1000, 3 << 20}) {
    const Buffer<std::byte> buffer(backend, bytes, "a test buffer");
    expect(reinterpret_cast<std::uintptr_t>(buffer.data) % 64 == 0, "memory is aligned");
  }
}

void out_of_memory_names_the_buffer(Backend& backend) {
  std::string message;
  try {
    backend.release(backend.allocate(Index{1} << 50, "an absurd buffer"));
  } catch (const std::exception& error) {
    message = error.what();
  }
  expect(message.find("out of memory") != std::string::npos, "a petabyte is out of memory");
  expect(message.find("an absurd buffer") != std::string::npos, "the error names the buffer");

  const Probe<Index> values(backend, {1, 3}, constant(1));
  backend.exclusive_scan(values.data, values.cols, 0);
  values.expect("a scan after the failure", [](Index /*row*/, Index i) { return i; });
}

// The host's and the device's strides differ from each other and from the width.
void copy_strided(Backend& backend, Shape shape) {
  const auto [rows, cols] = shape;
  std::vector<std::int32_t> source(rows * (cols + 1));
  std::iota(source.begin(), source.end(), 0);
  const Probe<std::int32_t> device(backend, shape, constant(-1));
  upload<std::int32_t>(backend, {source.data(), rows, cols, cols + 1}, device);
  std::ranges::fill(source, -2);  // the caller may reuse it at once
  const auto number = [&](Index r, Index c) { return r * (shape.cols + 1) + c; };
  device.expect("the upload", number);

  std::vector<std::int32_t> storage(rows * (cols + 2), -3);
  const View<std::int32_t> target{storage.data(), rows, cols + 2, cols + 2};
  download(backend, device, target.col_range(0, cols));
  for (Index r = 0; r < rows; ++r) {
    for (Index c = 0; c < target.cols; ++c) {
      expect_close(target(r, c), c < cols ? number(r, c) : -3, 0, "the download", r, c);
    }
  }
}

void strided_copies(Backend& backend) {
  for (const Shape shape : kShapes) copy_strided(backend, shape);
}

// Beyond a staging buffer, by many rows and by the length of one.
void large_copies(Backend& backend) {
  copy_strided(backend, {1100, 1001});
  copy_strided(backend, {2, 1'100'003});
}

void repeated_row_copies(Backend& backend) {
  const std::vector<double> row{1, 2, 3};
  const Probe<double> device(backend, {4, 3}, unset());
  upload<double>(backend, repeat(row_view(row.data(), 3), 4), device);
  device.expect("the upload", [&](Index /*row*/, Index c) { return row[c]; });
  const Matrix host = to_host(backend, repeat(device.row_range(1, 1), 5));
  for (Index i = 0; i < host.size(); ++i) expect_close(host(i), row[i % 3], 0, "the download", i);
}

void uploads_follow_earlier_readers(Backend& backend) {
  const Probe<double> history(backend, {41, 700}, unset());
  const Probe<double> inbox(backend, {1, history.cols}, unset());
  for (Index r = 0; r < history.rows; ++r) {
    const std::vector<double> message(inbox.cols, r);
    upload<double>(backend, row_view(message.data(), inbox.cols), inbox);
    copy(backend, inbox, history.row_range(r, 1));
  }
  backend.wait();
  history.expect("the history", [](Index r, Index /*col*/) { return r; });
}

void release_follows_earlier_readers(Backend& backend) {
  const Probe<double> kept(backend, {9, 700}, unset());
  copy(backend, Probe<double>(backend, {9, 700}, noise(1)), kept);
  const Probe<double> successor(backend, {9, 700}, noise(2));
  kept.expect("the copy", noise(1));
}

}  // namespace

void add_memory_cases(Cases& cases) {
  cases.push_back({"allocations_are_aligned", allocations_are_aligned});
  cases.push_back({"strided_copies", strided_copies});
  cases.push_back({"large_copies", large_copies});
  cases.push_back({"repeated_row_copies", repeated_row_copies});
  cases.push_back({"uploads_follow_earlier_readers", uploads_follow_earlier_readers});
  cases.push_back({"release_follows_earlier_readers", release_follows_earlier_readers});
  cases.push_back({"out_of_memory_names_the_buffer", out_of_memory_names_the_buffer});
}

}  // namespace wac::conformance
