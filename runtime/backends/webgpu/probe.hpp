// Measures the behaviour that WebGPU has no query for.
#pragma once

#include "runtime/backends/webgpu/context.hpp"

namespace weft::runtime::webgpu {

struct Behaviour {
  /// WGSL lets `fma` round twice.
  bool fuses_multiply_add;
  /// Older versions of lavapipe silently leave a shader's loops after 65,535 iterations in all.
  bool finishes_long_loops;
  /// 1 unless subgroups have a fixed size, and a thread's lane is its index modulo that size.
  std::uint32_t subgroup_size;
};

/// Opens the adapter briefly to run some shaders, unless the disk cache has the answer for this driver.
Behaviour probe(Adapter& adapter, backend::Device& owner);

}  // namespace weft::runtime::webgpu
