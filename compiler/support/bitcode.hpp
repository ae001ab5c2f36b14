// The device libraries, built into the plugin so that it has no files to find.
#pragma once

#include <string_view>

namespace weft::compiler {

/// The other sources of this folder, compiled.
std::string_view support_bitcode();
/// libclc's build for NVPTX, whose mathematics is target-neutral.
std::string_view libclc_bitcode();

}  // namespace weft::compiler
