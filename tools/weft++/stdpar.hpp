// What --weft-stdpar adds to a command.
#pragma once

#include "tools/weft++/process.hpp"

namespace weft::driver {

inline constexpr llvm::StringRef stdpar_option = "--weft-stdpar";

/// Returns the options for compiling C++. `folder` is Weft's lib, and `standard` is the command's last -std option.
Words stdpar_options(const std::string& folder, llvm::StringRef standard);

/// Returns the path of Clang's configuration file that links the program's heap.
std::string heap_configuration(const std::string& folder, bool for_macos);

/// Puts that file's options in the place of `stdpar_option`, in the link command of a compiler that may not be Clang.
Words with_heap_options(Words command, const std::string& folder, bool for_macos);

}  // namespace weft::driver
