// Finds the C++ that a kernel cannot have, before a back end trips over it.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/link/library.hpp"

namespace weft::compiler {

/// Each distinct problem that the module has with its `Profile`, at its first place. A portable module has the default
/// profile, so no device can run what this finds there.
std::vector<Violation> find_violations(Module& module, Library& library);

}  // namespace weft::compiler
