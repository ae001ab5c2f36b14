// Memory from outside a device's pool: pinned, unified or adopted.
#pragma once

#include "runtime/memory/memory_pool.hpp"

namespace weft::runtime {

class Leases;

/// It starts with one hold, its user's.
struct Lease {
  enum class Kind : std::uint8_t {
    device,
    both,  ///< the host uses the same addresses
    host,
    borrowed,  ///< a host range that is given back at once, whatever work there is
  };

  Leases& owner;
  Address start;
  std::size_t bytes;
  Kind kind;
  std::function<void()> give_back;
  bool is_open = true;
  std::size_t holds = 1;
};

/// Ranges may overlap, as the views of one tensor do.
class Leases {
 public:
  explicit Leases(MemoryPool& pool) : pool_(pool) {}

  /// `give_back` runs when the last hold has gone and the work submitted by then has finished.
  Lease* open(Address start, std::size_t bytes, Lease::Kind kind, std::function<void()> give_back);
  void close(Lease& lease);

  /// In the open lease that reaches furthest from the address.
  Location locate(Address address);
  /// Null if no lease has the address.
  Lease* hold(Address address);
  void let_go(Lease& lease);

 private:
  Lease* find(Address address, bool must_be_open);

  MemoryPool& pool_;
  std::mutex mutex_;
  std::multimap<Address, Lease> by_start_;
  std::multiset<std::size_t> sizes_;
};

}  // namespace weft::runtime
