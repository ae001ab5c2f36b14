// The order of the targets: that of a kernel's variants, and that in which the runtime prefers their devices.
#pragma once

/// Calls `X(name)` for each target. The compiler then expects `<name>_target` in `compiler/targets/<name>/`, and the
/// runtime `<name>::registration` in `runtime/backends/<name>/`.
#define WEFT_TARGETS_BY_PREFERENCE(X) \
  X(cuda)                             \
  X(rocm)                             \
  X(metal)                            \
  X(vulkan)                           \
  X(opencl)                           \
  X(webgpu)                           \
  X(cpu)                              \
  X(check)
