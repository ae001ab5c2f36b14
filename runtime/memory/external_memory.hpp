// Makes the leases that users ask for. An empty range has none, unless it is adopted.
#pragma once

#include "runtime/core/device.hpp"

namespace weft::runtime {

Lease* lease_pinned(Device& device, std::size_t bytes);
/// Also gives the host's address.
std::pair<Lease*, std::byte*> lease_unified(Device& device, std::size_t bytes);
/// Null too if the device cannot lock pages.
Lease* lock_pages(Device& device, Address start, std::size_t bytes);
/// `give_back` may be empty.
Lease* adopt(Device& device, Address start, std::size_t bytes, std::function<void()> give_back);

}  // namespace weft::runtime
