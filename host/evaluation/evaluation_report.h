#pragma once

#include "host/evaluation/evaluate.h"

namespace wac {

// The methods side by side, with what each column measures, for a terminal.
std::string evaluation_table(const Evaluation& evaluation);

// One self-contained HTML page. The first method is the one shown in detail.
std::string evaluation_page(const Evaluation& evaluation);

}  // namespace wac
