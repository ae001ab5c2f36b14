// One MTLDevice, and what it can do.
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/backends/metal/api.hpp"

namespace weft::runtime::metal {

inline constexpr std::uint32_t max_argument_bytes = 32 << 10;

struct Gpu {
  /// Queries a device. Throws with the reason if it cannot be used.
  static Gpu query(Id device);

  Owned device;
  backend::Description description;
  /// True if the GPU shares the host's memory, so that a buffer needs no second copy.
  bool is_unified = false;
  std::uint64_t max_buffer_bytes = 0;
};

}  // namespace weft::runtime::metal
