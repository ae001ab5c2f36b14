// Creates leases for pinned, unified, page-locked and adopted memory. An empty range gets a null lease, unless it is
// adopted.
#pragma once

#include "runtime/core/device.hpp"

namespace weft::runtime {

Lease* lease_pinned(Device& device, std::size_t bytes);
/// Allocates unified memory, and returns its lease and its host address.
std::pair<Lease*, std::byte*> lease_unified(Device& device, std::size_t bytes);
/// Page-locks a host range. Returns null if the range is empty or the device cannot lock pages.
Lease* lock_pages(Device& device, Address start, std::size_t bytes);
/// Adopts memory that another library allocated. `on_release`, which may be empty, runs once Weft no longer uses it.
Lease* adopt(Device& device, Address start, std::size_t bytes, std::function<void()> on_release);

}  // namespace weft::runtime
