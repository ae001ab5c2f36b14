// Keeps Vulkan drivers from the patterns that they compile wrongly. A bug is NVIDIA's, as of driver 580, unless its
// comment names another vendor. lavapipe.hpp has the workarounds that only the SPIR-V writer can apply.
#pragma once

#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// Expects legal types. It leaves no `opaque_zero` builtin.
Pipeline vulkan_workarounds();

}  // namespace weft::compiler
