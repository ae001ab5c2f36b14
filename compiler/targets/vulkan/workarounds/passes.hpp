// Avoids the patterns that Vulkan drivers miscompile. A bug is NVIDIA's, as of driver 580, unless its comment names
// another vendor. lavapipe.hpp has the workarounds that only the SPIR-V writer can apply.
#pragma once

#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// Returns the workaround passes for Vulkan, which must run after `type_legalisation`. They leave no `opaque_zero`
/// builtin.
Pipeline vulkan_workarounds();

}  // namespace weft::compiler
