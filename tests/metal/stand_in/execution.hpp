// Runs a dispatch on the calling thread, one threadgroup after another.
#pragma once

#include "shader.hpp"

#include <array>

namespace stand_in {

using Extent = std::array<std::uint32_t, 3>;

struct Dispatch {
  const Kernel* kernel = nullptr;
  std::map<std::size_t, std::uint32_t> function_constants;
  std::uint32_t simd_width = 0;
  Extent groups = {}, group_size = {};
  std::array<std::uint64_t, max_buffers> buffers = {};
  std::array<std::size_t, max_group_memories> group_memory_bytes = {};
};

/// Denormal floats are flushed, as on Apple's GPUs. Threadgroup memory starts as rubbish, and SIMD-groups run one at a
/// time, as far as a barrier lets them, in changing order.
void run(const Dispatch& dispatch);

}  // namespace stand_in
