// A device's chunks and pinned host memory, and the way from an address back to its buffer.
#pragma once

#include "runtime/backends/vulkan/buffer.hpp"
#include "runtime/backends/vulkan/host_addresses.hpp"

#include <map>

namespace weft::runtime::vulkan {

/// The first five are those of `backend::Device`.
class Memory {
 public:
  explicit Memory(Context& context) : context_(context) {}

  Address allocate(std::size_t bytes) { return allocate(bytes, false).device; }
  backend::Unified allocate_unified(std::size_t bytes);
  void free(Address chunk) noexcept;
  std::byte* allocate_pinned(std::size_t bytes);
  void free_pinned(std::byte* start) noexcept;

  /// The address is in a chunk.
  Place place_of(Address address);
  /// None for ordinary host memory.
  std::optional<Place> pinned_place_of(const void* pointer);

 private:
  struct Block {
    HostReservation reservation;
    Buffer buffer;
  };
  using Blocks = std::map<Address, Block>;

  backend::Unified allocate(std::size_t bytes, bool is_mapped);
  std::optional<Block> allocate_clear_of_host(std::size_t bytes, bool is_mapped);
  std::optional<Place> find(const Blocks& blocks, Address address);

  Context& context_;
  /// Some large reservation, a sanitizer's or another driver's, covers the addresses that this device gives out.
  std::atomic<bool> addresses_are_covered_ = false;
  std::atomic<std::uint64_t> allocated_bytes_ = 0;
  std::mutex mutex_;
  Blocks chunks_, pinned_;
};

}  // namespace weft::runtime::vulkan
