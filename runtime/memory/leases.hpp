// Memory from outside a device's pool: pinned, unified or adopted.
#pragma once

#include "runtime/memory/memory_pool.hpp"

namespace weft::runtime {

class Leases;

/// A reference-counted range of memory outside the pool. It starts with one hold, which belongs to the user.
struct Lease {
  enum class Kind : std::uint8_t {
    device,
    both,  ///< the host and the device use the same addresses
    host,
    borrowed,  ///< a host range that is released at once, without waiting for queued work
  };

  Leases& owner;
  Address start;
  std::size_t bytes;
  Kind kind;
  std::function<void()> on_release;
  bool is_open = true;
  std::size_t holds = 1;
};

/// A device's leases. Their ranges may overlap, as views of one tensor do.
class Leases {
 public:
  explicit Leases(MemoryPool& pool) : pool_(pool) {}

  /// Starts a lease. `on_release` runs after the last hold is released and the work submitted by then has finished.
  Lease* open(Address start, std::size_t bytes, Lease::Kind kind, std::function<void()> on_release);
  void close(Lease& lease);

  /// Locates an address in the open lease that extends furthest past it.
  Location locate(Address address);
  /// Adds a hold to the lease that contains the address. Returns null if there is none.
  Lease* hold(Address address);
  void release_hold(Lease& lease);

 private:
  Lease* find(Address address, bool must_be_open);

  MemoryPool& pool_;
  std::mutex mutex_;
  std::multimap<Address, Lease> by_start_;
  std::multiset<std::size_t> sizes_;
};

}  // namespace weft::runtime
