// weft++ as CMake's compiler launcher, which is how `weft_target_sources` takes over single files.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace weft::driver {

/// Whether a compiler's command line is for one of those files.
bool is_for_kernels(std::span<char*> command);

/// What weft++ should take in place of that compiler's arguments.
std::vector<std::string> translate_command(std::span<char*> arguments);

}  // namespace weft::driver
