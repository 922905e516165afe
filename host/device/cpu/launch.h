// The three launch shapes of kernels/catalog.h on the processor.
#pragma once

#include "kernels/catalog.h"

namespace wac::cpu {

void for_each(Index rows, Index cols, const ElementBody& body);
void sum_rows(Index rows, Index cols, const SumBody& body, Sums* totals);
void for_each_team(Index problems, const TeamBody& body);

}  // namespace wac::cpu
