// The CUDA Backend, which selects its GPU and hands each call to the part that does it.
#include "cuda/module.h"

#include <optional>
#include <string_view>

#include "cuda/check.h"
#include "cuda/factorizations.h"
#include "cuda/launches.h"
#include "cuda/ordering.h"
#include "cuda/products.h"
#include "cuda/selection.h"

namespace wac::gpu {
namespace {

// What a back end owns on its GPU.
struct Parts {
  Stream stream = make_stream();
  Pool pool{stream.get()};
  Transfers transfers{stream.get()};
  Launches launches{stream.get()};
  Products products{stream.get()};
  Ordering ordering{stream.get()};
  std::optional<Factorizations> started;

  // Slow to start, and scoring never needs them.
  Factorizations& factorizations() {
    return started ? *started : started.emplace(stream.get(), transfers, pool);
  }
};

// Counts all memory as free: learning better would start a context on a GPU that may not be used.
DeviceDescription describe_unopened(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "reading a GPU's properties");
  const std::string_view uuid(properties.uuid.bytes, sizeof(properties.uuid.bytes));
  DeviceDescription gpu{"cuda:" + std::to_string(ordinal), properties.name,
                        static_cast<Index>(properties.totalGlobalMem),
                        static_cast<std::uint32_t>(std::hash<std::string_view>()(uuid))};
  if (10 * properties.major + properties.minor < 75) {
    gpu.problem = gpu.name + " has compute capability " + std::to_string(properties.major) + "." +
                  std::to_string(properties.minor) + ", and 7.5 is needed";
  }
  return gpu;
}

// The parts can be reached only through an arrow that selects their GPU for one statement.
class Device {
 public:
  struct Selected {
    Selected(int ordinal, Parts& own) : selection(ordinal), parts(&own) { selection.require(); }
    Parts* operator->() const { return parts; }

    Selection selection;
    Parts* parts;
  };

  explicit Device(int ordinal) : ordinal_(ordinal), description_(describe_unopened(ordinal)) {
    if (!description_.problem.empty()) throw std::runtime_error(description_.problem);
    const Selection selection(ordinal);
    selection.require();
    parts_.emplace();
  }
  ~Device() {
    const Selection selection(ordinal_);
    cudaStreamSynchronize(parts_->stream.get());
    parts_.reset();
  }

  Selected operator->() { return {ordinal_, *parts_}; }

  DeviceDescription describe() {
    const Selected parts = operator->();
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    check(cudaMemGetInfo(&free_bytes, &total_bytes), "asking for the GPU's free memory");
    description_.free_bytes = static_cast<Index>(free_bytes) + parts->pool.spare_bytes();
    return description_;
  }

  void release(void* memory) noexcept {
    const Selection selection(ordinal_);
    parts_->pool.give_back(static_cast<std::byte*>(memory));
  }

 private:
  int ordinal_;
  DeviceDescription description_;
  std::optional<Parts> parts_;
};

template <class Real>
class CudaAlgebra final : public Algebra<Real> {
 public:
  explicit CudaAlgebra(Device& device) : device_(device) {}

  void multiply(const Product<Real>& product) override { device_->products.multiply(product); }
  bool can_round() const override { return std::is_same_v<Real, float>; }
  void multiply_by_self(In<Real> a, Transpose transpose, View<Real> out, Real keep) override {
    device_->products.multiply_by_self(a, transpose, out, keep);
  }
  bool factorize(View<Real> matrix) override { return device_->factorizations().cholesky(matrix); }
  void solve_rows(In<Real> lower, Transpose transpose, View<Real> rows) override {
    device_->products.solve_rows(lower, transpose, rows);
  }
  void find_smallest(In<Real> values, View<Index> places) override {
    device_->ordering.find_smallest(values, places);
  }
  SparseProducts<Real>* sparse_products() override { return nullptr; }

 private:
  Device& device_;
};

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int ordinal) : device_(ordinal) {}

  DeviceDescription describe() override { return device_.describe(); }

  void* allocate(Index bytes, const char* label) override {
    return device_->pool.take(bytes, label);
  }
  void release(void* memory) noexcept override { device_.release(memory); }

  void upload(In<std::byte> host, View<std::byte> device) override {
    device_->transfers.upload(host, device);
  }
  void download(In<std::byte> device, View<std::byte> host) override {
    device_->transfers.download(device, host);
  }
  void wait() override { wait_for(device_->stream.get()); }

  void for_each(Index rows, Index cols, const ElementBody& body) override {
    device_->launches.for_each(rows, cols, body);
  }
  void sum_rows(Index rows, Index cols, const SumBody& body, Sums* totals) override {
    device_->launches.sum_rows(rows, cols, body, totals);
  }
  void for_each_team(Index problems, const TeamBody& body) override {
    device_->launches.for_each_team(problems, body);
  }

  void exclusive_scan(Index* values, Index count, Index start) override {
    device_->ordering.exclusive_scan(values, count, start);
  }
  void eigendecompose(View<double> matrix, double* eigenvalues) override {
    device_->factorizations().eigendecompose(matrix, eigenvalues);
  }

 private:
  Algebra<float>& single_precision() override { return single_; }
  Algebra<double>& double_precision() override { return double_; }

  Device device_;
  CudaAlgebra<float> single_{device_};
  CudaAlgebra<double> double_{device_};
};

std::vector<DeviceDescription> list_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (int driver = 0; status == cudaErrorInsufficientDriver &&
                      cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0) {
    throw std::runtime_error("the driver is for CUDA " + std::to_string(driver / 1000) +
                             ", and wac was built with CUDA " +
                             std::to_string(CUDART_VERSION / 1000));
  }
  check(status, "looking for GPUs");
  std::vector<DeviceDescription> gpus(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) gpus[ordinal] = describe_unopened(ordinal);
  return gpus;
}

Backend* open_gpu(int ordinal) { return new CudaBackend(ordinal); }

}  // namespace
}  // namespace wac::gpu

const wac::CudaModule* wac_cuda_module() {
  static const wac::CudaModule module{WAC_INTERFACE_VERSION, wac::gpu::list_gpus,
                                      wac::gpu::open_gpu};
  return &module;
}
