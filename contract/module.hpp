// A module file: a header, and then the images of exported kernels. docs/guides/modules.md describes it.
#pragma once

#include "contract/kernel.hpp"

#include <span>

namespace weft::image {

/// Returns a module file that holds these encoded kernels.
std::string encode_module(std::span<const std::string_view> kernels);

bool is_module(std::string_view file);

/// The encoded kernels, each of which decodes, is exported, and has a name of its own. Throws `FormatError`.
std::vector<std::string_view> kernels_of_module(std::string_view file);

}  // namespace weft::image
