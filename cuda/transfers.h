#pragma once

#include <array>

#include "cuda/resources.h"

namespace wac::gpu {

// Copies between host and device, in pieces, through a ring of staging slots.
//
// An upload crosses the bus on a stream of its own into a slot's device half, while earlier
// kernels still run. The compute stream then moves it to its destination, after them.
class Transfers {
 public:
  explicit Transfers(cudaStream_t compute_stream);
  ~Transfers();

  void upload(In<std::byte> host, View<std::byte> device);
  void download(In<std::byte> device, View<std::byte> host);

 private:
  static constexpr Index kSlots = 8;
  static constexpr Index kSlotBytes = 4 << 20;

  struct Slot {
    Event arrived = make_event();    // the host half is free again
    Event delivered = make_event();  // the device half is free again
  };

  void upload_piece(In<std::byte> host, View<std::byte> device);

  cudaStream_t compute_stream_;
  Stream copy_stream_ = make_stream();
  PinnedMemory host_halves_ = allocate_pinned(kSlots * kSlotBytes, "staging transfers");
  DeviceMemory device_halves_ = allocate_on_device(kSlots * kSlotBytes, "staging transfers");
  std::array<Slot, kSlots> slots_;
  Index next_slot_ = 0;
};

}  // namespace wac::gpu
