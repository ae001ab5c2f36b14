// Measures the behaviour that WebGPU has no query for.
#pragma once

#include "runtime/backends/webgpu/context.hpp"

namespace weft::runtime::webgpu {

struct Behaviour {
  /// WGSL lets `fma` round twice.
  bool fuses_multiply_add;
  /// Older versions of lavapipe silently leave a shader's loops after 65,535 iterations in all.
  bool finishes_long_loops;
  /// Subgroups have a fixed width, and a thread's lane is its index modulo that width.
  bool has_usable_subgroups;
};

/// Opens the adapter briefly to run some shaders, unless the disk cache has the answer for this driver.
Behaviour probe(Adapter& adapter, backend::Device& owner);

}  // namespace weft::runtime::webgpu
