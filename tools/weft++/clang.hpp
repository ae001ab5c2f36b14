// Finds the Clang that can load the plugin.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <span>
#include <string>

namespace weft::driver {

/// The one that WEFT_CLANG names, else the one that Weft was built with, else one on the PATH.
llvm::Expected<std::string> find_clang();

/// Asks Clang whether these arguments would make it run the linker.
bool would_link(const std::string& clang, std::span<const std::string> arguments);

/// Asks Clang which linker it would run, and knows that job by one of its arguments. Empty if it would run none.
std::string linker_of(const std::string& clang, std::span<const std::string> arguments,
                      llvm::StringRef linker_argument);

}  // namespace weft::driver
