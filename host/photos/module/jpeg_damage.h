#pragma once

#include <string_view>

namespace wac {

// An InputError if pixels of the JPEG file are lost. A missing end marker or stray bytes lose none.
void require_whole_jpeg(std::string_view bytes);

}  // namespace wac
