#pragma once

#include "host/device/workplace.h"
#include "host/images/memory_plan.h"

namespace wac {

// What --device, --memory and --seed say, for any command.
struct Context {
  Workplace place;
  std::optional<Index> memory;
  std::uint64_t seed = 0;
  // Host memory that the caller holds and that counts against `memory`.
  Index held_bytes = 0;

  // What is left beside some images. All ranks get the first one's figures, and so the same plan.
  Budget budget(const Images& images) const {
    Budget budget = Budget::find(place.backend, memory, place.ranks.count_on_machine());
    if (memory) budget = budget.less(held_bytes + images.resident_bytes());
    place.ranks.take_from_first(std::as_writable_bytes(std::span(&budget, 1)));
    return budget;
  }
};

}  // namespace wac
