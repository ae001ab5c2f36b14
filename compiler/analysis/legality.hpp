// Finds the C++ constructs that a kernel cannot use, before they reach a back end.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/link/library.hpp"

namespace weft::compiler {

/// Returns each distinct violation of the module's `Profile`, at its first occurrence. A portable module has the
/// default profile, so a violation there rules out every device.
std::vector<Violation> find_violations(Module& module, Library& library);

}  // namespace weft::compiler
