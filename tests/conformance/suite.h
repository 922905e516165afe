#pragma once

#include <gtest/gtest.h>

#include "host/solvers/conformance/conformance.h"

namespace wac {

// A test per conformance case.
using Suite = testing::TestWithParam<ConformanceCase>;

inline void PrintTo(const ConformanceCase& one, std::ostream* out) { *out << one.name; }

#define WAC_RUN_EVERY_CASE(Fixture)                                           \
  INSTANTIATE_TEST_SUITE_P(, Fixture, testing::ValuesIn(conformance_cases()), \
                           testing::PrintToStringParamName())

}  // namespace wac
