// Migrates kernel images of format version 1, which released modules and object files hold.
#pragma once

#include "contract/kernel.hpp"

namespace weft::image {

/// Reads an image's body, and converts each variant's code to today's encoding. Throws `FormatError`.
Kernel read_version_1(std::string_view body);

}  // namespace weft::image
