#include "host/solvers/conformance/conformance.h"

#include "host/solvers/conformance/cases.h"

namespace wac {

// The simplest first, so that the first failure is the most telling.
std::vector<ConformanceCase> conformance_cases() {
  std::vector<ConformanceCase> cases;
  conformance::add_memory_cases(cases);
  conformance::add_element_cases(cases);
  conformance::add_sum_cases(cases);
  conformance::add_row_team_cases(cases);
  conformance::add_pair_cases(cases);
  conformance::add_algebra_cases(cases);
  conformance::add_answer_cases(cases);
  conformance::add_qp_cases(cases);
  conformance::add_transfer_cases(cases);
  return cases;
}

}  // namespace wac
