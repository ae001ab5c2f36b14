// Copies contiguous bytes between the host and any devices, in a queue's order.
#pragma once

#include "runtime/core/queue.hpp"

namespace weft::runtime {

/// The source or the destination of a copy.
struct Endpoint {
  Device* device;  ///< null for the host
  Address address;
};

/// Returns whether the host can access the memory directly, in which case a blocking copy must wait.
bool is_host_accessible(Endpoint endpoint);

/// Queues a copy. The ranges must be valid and disjoint, and at least one must be on a device. If two devices have no
/// peer access, stages the bytes through the host and blocks. Returns whether it blocked.
bool copy_bytes(Queue& queue, Endpoint to, Endpoint from, std::size_t bytes);

}  // namespace weft::runtime
