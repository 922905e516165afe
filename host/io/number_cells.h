// Numbers as tables spell them.
#pragma once

#include "host/core/matrix.h"
#include "host/io/columns.h"

namespace wac {

// With a decimal point or comma.
std::optional<double> parse_decimal(std::string_view cell);
// True, false, yes or no.
std::optional<double> parse_truth(std::string_view cell);

// Every cell must be one of those, and finite. Decimals may have points or commas, but not both.
Matrix read_numbers(const Columns& columns, const std::vector<Index>& wanted);

}  // namespace wac
