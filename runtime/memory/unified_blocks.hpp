// Allocates from a device's unified pool for code that wants errors, and whose frees wait for submitted work.
#pragma once

#include "runtime/core/device.hpp"

namespace weft::runtime {

/// Returns whether the device has unified memory with one address. Opens the device if it must.
bool has_one_address(Device& device);

/// Returns a block with a power of two as its alignment, or throws. Blocks if too much freed memory is still waiting
/// for the queues.
Address allocate_unified_block(Device& device, std::size_t bytes, std::size_t alignment);

}  // namespace weft::runtime
