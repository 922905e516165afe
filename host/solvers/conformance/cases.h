// The groups of cases, one per source file.
#pragma once

#include "host/solvers/conformance/probe.h"

namespace wac::conformance {

void add_memory_cases(Cases& cases);
void add_element_cases(Cases& cases);
void add_sum_cases(Cases& cases);
void add_row_team_cases(Cases& cases);
void add_pair_cases(Cases& cases);
void add_algebra_cases(Cases& cases);
void add_answer_cases(Cases& cases);
void add_qp_cases(Cases& cases);
void add_transfer_cases(Cases& cases);

}  // namespace wac::conformance
