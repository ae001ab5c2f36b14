// The device library, built into the plugin so that it has no files to find.
#pragma once

#include <string_view>

namespace weft::compiler {

/// Returns the bitcode that the other sources of this folder compile to.
std::string_view devicelib_bitcode();

}  // namespace weft::compiler
