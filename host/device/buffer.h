// Memory on a back end, and the copies to and from it.
#pragma once

#include <memory>
#include <vector>

#include "host/core/matrix.h"
#include "host/core/parallel.h"
#include "kernels/backend.h"

namespace wac {

// Aligned rows start on a cache line. Packed rows follow each other, so the whole is one vector.
enum class Rows { kAligned, kPacked };

// An uninitialized device matrix. It is its own view.
template <class T>
class Buffer : public View<T> {
 public:
  Buffer() = default;

  Buffer(Backend& backend, Index rows, Index cols, const char* label, Rows layout = Rows::kAligned)
      : View<T>{nullptr, rows, cols, layout == Rows::kAligned ? aligned_stride(cols) : cols},
        memory_(backend.allocate(rows * this->stride * Index{sizeof(T)}, label), {&backend}) {
    this->data = static_cast<T*>(memory_.get());
  }

  Buffer(Backend& backend, Index count, const char* label)
      : Buffer(backend, 1, count, label, Rows::kPacked) {}

  View<T> view() const { return *this; }

  // An odd number of cache lines, so that the rows spread over all of the cache's sets.
  static Index aligned_stride(Index cols) {
    constexpr Index kPerLine = sizeof(T) < 64 ? 64 / sizeof(T) : 1;
    return (divide_up(cols, kPerLine) | 1) * kPerLine;
  }

 private:
  struct Release {
    Backend* backend;
    void operator()(void* memory) const { backend->release(memory); }
  };
  std::unique_ptr<void, Release> memory_{nullptr, {nullptr}};
};

template <class T>
void upload(Backend& backend, In<T> host, View<T> device) {
  backend.upload(as_bytes(host), as_bytes(device));
}

template <class T>
void download(Backend& backend, In<T> device, View<T> host) {
  backend.download(as_bytes(device), as_bytes(host));
}

// A host matrix's place on a device. Where the device is the host, it is the matrix itself.
template <class T>
class Mirror : public View<T> {
 public:
  Mirror(Backend& backend, View<T> host, const char* label)
      : View<T>(host), backend_(backend), host_(host) {
    if (backend.shares_host_memory()) return;
    copy_ = {backend, host.rows, host.cols, label};
    static_cast<View<T>&>(*this) = copy_.view();
  }

  View<T> uploaded() const {
    if (this->data != host_.data) upload(backend_, host_, copy_.view());
    return *this;
  }
  void download() const {
    if (this->data != host_.data) wac::download(backend_, copy_, host_);
  }

 private:
  Backend& backend_;
  View<T> host_;
  Buffer<std::remove_const_t<T>> copy_;
};

template <class T>
Buffer<T> to_device(Backend& backend, const std::vector<T>& values, const char* label) {
  Buffer<T> buffer(backend, std::ssize(values), label);
  upload(backend, row_view(values.data(), std::ssize(values)), buffer.view());
  return buffer;
}

template <class Real, class Derived>
Buffer<Real> to_device(Backend& backend, const Eigen::MatrixBase<Derived>& values,
                       const char* label, Rows layout = Rows::kAligned) {
  Buffer<Real> buffer(backend, values.rows(), values.cols(), label, layout);
  upload(backend, view_of<Real>(values.template cast<Real>()), buffer.view());
  return buffer;
}

template <class T>
MatrixOf<std::remove_const_t<T>> to_host(Backend& backend, View<T> device) {
  MatrixOf<std::remove_const_t<T>> host(device.rows, device.cols);
  download(backend, device, view_of(host));
  return host;
}

// One row of the device, as a vector.
template <class T>
std::vector<std::remove_const_t<T>> to_vector(Backend& backend, View<T> device) {
  std::vector<std::remove_const_t<T>> host(device.cols);
  download(backend, device, row_view(host.data(), device.cols));
  return host;
}

}  // namespace wac
