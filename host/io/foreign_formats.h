#pragma once

#include <string>
#include <string_view>

namespace wac {

inline constexpr size_t kSignatureBytes = 128;

// An InputError that names the format and the way to convert it, if a file with these first bytes
// is in a well-known one that is not read.
void refuse_foreign_format(std::string_view start, const std::string& path);

}  // namespace wac
