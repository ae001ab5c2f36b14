// The parts of the C and C++ libraries that only the host can run.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Returns why a kernel cannot use a function or variable of those libraries, with advice. Returns nothing for any
/// other symbol, which another file may define.
std::optional<std::string> host_service_problem(StringRef symbol);

}  // namespace weft::compiler
