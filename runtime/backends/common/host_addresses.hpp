// A GPU has an address space of its own, so the same number can mean a buffer and a host object.
// The runtime tells them apart by address alone, and so must keep the host out of a buffer's range.
#pragma once

#include "runtime/memory/address.hpp"

#include <cstddef>
#include <memory>
#include <optional>

namespace weft::runtime {

/// Keeps a range of the host's addresses unused.
class HostReservation {
 public:
  HostReservation() = default;

  /// Reserves a range, or returns nothing if something is mapped there. A range that cannot be mapped at all gives an
  /// empty reservation.
  static std::optional<HostReservation> of(Address start, std::size_t bytes);

  /// Returns whether the reservation has any pages.
  explicit operator bool() const { return pages_ != nullptr; }

  /// Makes the reserved pages show the same memory as those at `source`, which stay as they are. Returns false if the
  /// system cannot map that memory twice.
  bool alias(std::byte* source);
  /// Leaves the pages to a driver that has mapped something over them, and will unmap it.
  void hand_over() { static_cast<void>(pages_.release()); }  // NOLINT(bugprone-unused-return-value)

 private:
  struct Unmap {
    void operator()(void* start) const;
    std::size_t bytes;
  };

  std::unique_ptr<void, Unmap> pages_;
};

/// Returns false if everything mapped in the range is inaccessible, or is a sanitizer's shadow memory.
bool may_hold_host_objects(Address start, std::size_t bytes);

}  // namespace weft::runtime
