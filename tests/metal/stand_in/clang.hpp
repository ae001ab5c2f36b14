// Runs Clang on a translated shader, unless the disk cache has the result.
#pragma once

#include <string>

namespace stand_in {

/// Gives a handle for dlsym, or null and the compiler's messages.
void* build_and_load(const std::string& source, unsigned version, bool fast_math, std::string& log);

}  // namespace stand_in
