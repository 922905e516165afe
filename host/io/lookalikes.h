#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/view.h"

namespace wac {

// Finds the names that are a typing slip, an accent or a plural away, without trying each one:
// such names have a variant in common when each may lose one letter or its ending. Names are
// given as folded_name() leaves them.
class Lookalikes {
 public:
  explicit Lookalikes(const std::vector<std::string>& names);

  // Places in `names`, with repeats. A name looks like itself.
  std::vector<Index> of(std::string_view name) const;

 private:
  std::vector<std::pair<size_t, Index>> variants_;  // hashed and sorted
};

}  // namespace wac
