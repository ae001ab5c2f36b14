// A device's chunks and pinned host memory, and the mapping from an address to its buffer.
#pragma once

#include "runtime/backends/common/host_addresses.hpp"
#include "runtime/backends/vulkan/buffer.hpp"
#include "runtime/backends/vulkan/mover.hpp"

#include <map>

namespace weft::runtime::vulkan {

/// Implements the allocation functions of `backend::Device`, and resolves addresses for commands.
class Memory {
 public:
  explicit Memory(Context& context) : context_(context) {}

  Address allocate(std::size_t bytes);
  backend::Unified allocate_unified(std::size_t bytes, bool is_one_array);
  void free(Address chunk) noexcept;
  std::byte* allocate_pinned(std::size_t bytes);
  void free_pinned(std::byte* start) noexcept;

  /// Returns the buffer and offset of an address, which must be in a chunk.
  BufferOffset resolve(Address address);
  /// Returns the buffer and offset of pinned host memory, or nothing for ordinary host memory.
  std::optional<BufferOffset> resolve_pinned(const void* pointer);

  Mover& mover() { return mover_; }

 private:
  struct Block {
    HostReservation reservation;
    Buffer buffer;
    HostReservation in_window = {};
  };
  using Blocks = std::map<Address, Block>;

  std::optional<Block> allocate_block(std::size_t bytes, Placement placement);
  std::optional<Block> allocate_clear_of_host(std::size_t bytes, Placement placement);
  void add_chunk(Address start, Block block);
  /// Maps a block at an address that kernels can use too, and returns that, or 0 if the driver does not allow it.
  Address map_at_one_address(Block& block);
  Address map_in_window(Block& block);
  bool map_over(HostReservation& pages, Address start, Buffer& buffer) const;
  std::optional<BufferOffset> find(const Blocks& blocks, Address address);

  Context& context_;
  /// Some large reservation, a sanitizer's or another driver's, covers the addresses that this device gives out.
  std::atomic<bool> addresses_are_covered_ = false;
  std::atomic<std::uint64_t> allocated_bytes_ = 0;  ///< of device-local memory
  std::mutex mapping_;
  std::optional<AddressWindow> window_;
  std::mutex mutex_;
  Blocks chunks_, pinned_;
  Mover mover_{context_};
};

}  // namespace weft::runtime::vulkan
