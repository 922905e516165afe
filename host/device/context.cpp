#include "host/device/context.h"

namespace wac {

Monitor& null_monitor() {
  static Monitor monitor;
  return monitor;
}

Ranks& single_rank() {
  static Ranks ranks;
  return ranks;
}

Checkpoint& null_checkpoint() {
  static Checkpoint checkpoint;
  return checkpoint;
}

}  // namespace wac
