// Copies a run of bytes between any two places, in a queue's order.
#pragma once

#include "runtime/core/queue.hpp"

namespace weft::runtime {

struct Place {
  Device* device;  ///< null for the host
  Address address;
};

/// Whether the host may use it behind Weft's back, so that a blocking copy must wait.
bool is_hosts(Place place);

/// The ranges are valid and do not overlap, and at least one is a device's. Where two devices cannot reach each other,
/// it passes the bytes through the host, and waits for that. Gives whether it did so.
bool copy_bytes(Queue& queue, Place to, Place from, std::size_t bytes);

}  // namespace weft::runtime
