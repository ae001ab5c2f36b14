// The range of addresses that a device's memory has ever had.
#pragma once

#include "runtime/backends/backend.hpp"

#include <algorithm>

namespace weft::runtime {

/// A range that only widens, and is read without a lock.
class AddressBounds {
 public:
  /// Widens the range to hold some bytes, and the address one past them.
  void cover(Address start, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    // The end comes first, so that a reader who sees a start also sees an end after it.
    end_ = std::max<Address>(end_, start + bytes + 1);
    start_ = std::min<Address>(start_, start);
  }

  backend::Span span() const {
    const Address start = start_;
    return start == UINTPTR_MAX ? backend::Span() : backend::Span{start, end_ - start};
  }

 private:
  std::mutex mutex_;
  std::atomic<Address> start_ = UINTPTR_MAX, end_ = 0;
};

}  // namespace weft::runtime
