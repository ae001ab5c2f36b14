// What a group's addresses lead to.
#pragma once

#include "tests/rocm/interpreter/assembly.hpp"

#include <array>
#include <functional>
#include <unordered_map>

namespace weft_test::amd {

/// A range of the process's memory, which the device has at the same addresses.
struct Region {
  bool holds(u64 address, u32 count) const { return address - start < bytes && count <= bytes - (address - start); }

  u64 start = 0, bytes = 0;
  bool is_writable = true, is_fine_grained = false;
};

/// Gives the region that holds an address, or an empty one.
using FindRegion = std::function<Region(u64 address)>;

class Memory {
 public:
  explicit Memory(FindRegion find) : find_(std::move(find)) {}

  /// Throws unless one region has all the bytes.
  const Region& region_of(u64 address, u32 bytes) {
    return recent_[0].holds(address, bytes) ? recent_[0] : look_up(address, bytes);
  }

  /// The scalar cache never sees a store, so its lines stay as they were first read until it is invalidated.
  void read_through_scalar_cache(u64 address, std::span<u8> to);
  void invalidate_scalar_cache() { scalar_cache_.clear(); }

  std::vector<u8> shared;

 private:
  static constexpr u64 line_bytes = 64;

  const Region& look_up(u64 address, u32 bytes);

  FindRegion find_;
  std::array<Region, 8> recent_ = {};
  std::unordered_map<u64, std::array<u8, line_bytes>> scalar_cache_;
};

}  // namespace weft_test::amd
