// Finds the Clang that can load the plugin.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace weft::driver {

/// The one that WEFT_CLANG names, else the one that Weft was built with, else one on the PATH.
llvm::Expected<std::string> find_clang();

}  // namespace weft::driver
