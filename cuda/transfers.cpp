#include "cuda/transfers.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "cuda/check.h"

namespace wac::gpu {
namespace {

// A two-dimensional copy refuses rows that overlap or lie 2 GiB apart.
bool is_valid_pitch(In<std::byte> device) {
  return device.stride >= device.cols && device.stride <= std::numeric_limits<int>::max();
}

template <class Copy>
void for_each_piece(In<std::byte> from, View<std::byte> to, Index piece_bytes, bool joins_rows,
                    Copy copy) {
  if (to.size() == 0) return;
  const Index width = std::min(to.cols, piece_bytes);
  const Index height = joins_rows ? piece_bytes / width : 1;
  for (Index r = 0; r < to.rows; r += height) {
    const Index rows = std::min(height, to.rows - r);
    for (Index c = 0; c < to.cols; c += width) {
      const Index cols = std::min(width, to.cols - c);
      copy(from.row_range(r, rows).col_range(c, cols), to.row_range(r, rows).col_range(c, cols));
    }
  }
}

View<std::byte> packed_like(In<std::byte> shape, std::byte* memory) {
  return {memory, shape.rows, shape.cols, shape.cols};
}

void copy_on_host(In<std::byte> from, View<std::byte> to) {
  for (Index r = 0; r < to.rows; ++r) std::memcpy(to.row(r), from.row(r), to.cols);
}

void queue_copy(In<std::byte> from, View<std::byte> to, cudaMemcpyKind kind, cudaStream_t stream) {
  const bool is_contiguous = to.rows == 1 || (from.stride == to.cols && to.stride == to.cols);
  check(is_contiguous ? cudaMemcpyAsync(to.data, from.data, to.size(), kind, stream)
                      : cudaMemcpy2DAsync(to.data, to.stride, from.data, from.stride, to.cols,
                                          to.rows, kind, stream),
        "copying to or from the GPU");
}

}  // namespace

Transfers::Transfers(cudaStream_t compute_stream) : compute_stream_(compute_stream) {}

// An upload that failed half way can leave a copy that the compute stream does not wait for.
Transfers::~Transfers() { cudaStreamSynchronize(copy_stream_.get()); }

void Transfers::upload(In<std::byte> host, View<std::byte> device) {
  for_each_piece(host, device, kSlotBytes, is_valid_pitch(device),
                 [&](auto from, auto to) { upload_piece(from, to); });
}

// Each piece crosses the bus while the host copies the one before it. Any slots will do: the
// compute stream gets here only after every upload.
void Transfers::download(In<std::byte> device, View<std::byte> host) {
  View<std::byte> arrived;
  View<std::byte> its_place;
  Index turn = 0;
  if (host.size() == 0) wait_for(compute_stream_);
  for_each_piece(device, host, kSlotBytes, is_valid_pitch(device), [&](auto from, auto to) {
    const View<std::byte> pinned = packed_like(to, host_halves_.get() + turn++ % 2 * kSlotBytes);
    queue_copy(from, pinned, cudaMemcpyDeviceToHost, compute_stream_);
    copy_on_host(arrived, its_place);
    wait_for(compute_stream_);
    arrived = pinned;
    its_place = to;
  });
  copy_on_host(arrived, its_place);
}

void Transfers::upload_piece(In<std::byte> host, View<std::byte> device) {
  constexpr const char* kAction = "uploading to the GPU";
  const Index turn = next_slot_++ % kSlots;
  const Slot& slot = slots_[turn];
  const View<std::byte> pinned = packed_like(device, host_halves_.get() + turn * kSlotBytes);
  const View<std::byte> staged = packed_like(device, device_halves_.get() + turn * kSlotBytes);

  // Waiting for an event that was never recorded returns at once.
  check(cudaEventSynchronize(slot.arrived.get()), kAction);
  copy_on_host(host, pinned);

  check(cudaStreamWaitEvent(copy_stream_.get(), slot.delivered.get()), kAction);
  queue_copy(pinned, staged, cudaMemcpyHostToDevice, copy_stream_.get());
  check(cudaEventRecord(slot.arrived.get(), copy_stream_.get()), kAction);

  check(cudaStreamWaitEvent(compute_stream_, slot.arrived.get()), kAction);
  queue_copy(staged, device, cudaMemcpyDeviceToDevice, compute_stream_);
  check(cudaEventRecord(slot.delivered.get(), compute_stream_), kAction);
}

}  // namespace wac::gpu
