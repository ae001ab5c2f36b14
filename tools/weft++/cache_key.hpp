// Keeps ccache from returning kernels that another build of Weft compiled.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace weft::driver {

/// A hash of the inputs that ccache cannot see: the plugin and the configuration file in `library_folder`, and the
/// environment variable that the plugin reads. It goes on Clang's command line, which ccache does hash.
llvm::Expected<std::string> cache_key(const std::string& library_folder);

}  // namespace weft::driver
