// The device library, built into the plugin so that it has no files to find.
#pragma once

#include <string_view>

namespace weft::compiler {

/// The other sources of this folder, compiled.
std::string_view devicelib_bitcode();

}  // namespace weft::compiler
