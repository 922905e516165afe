#pragma once

#include <string>
#include <vector>

#include "host/descriptions/language.h"

namespace wac {

// Four short texts that put what an article says of a class's looks in the form of captions, which
// is what a vision-language model has learnt from. `name` is as spoken_name() gives it.
std::vector<std::string> passages_of(const std::string& name,
                                     const std::vector<std::string>& sentences,
                                     const Language& language = Language());

}  // namespace wac
