// A device's chunks, and their virtual addresses.
//
// A GPU's own addresses may coincide with those of host objects, so each chunk gets a virtual range instead. A kernel
// that dereferences an address with no binding looks its range up in a table. A chunk of unified memory is mapped
// a second time, at the start of one of the ranges that the host's addresses have, and that is then its range.
#pragma once

#include "runtime/backends/common/host_addresses.hpp"
#include "runtime/backends/metal/buffer.hpp"

#include <map>

namespace weft::runtime::metal {

/// A snapshot of a device's chunks. Holding it keeps them alive, which making them resident does not.
struct Chunks {
  /// Returns the chunk that contains an address, or null if there is none.
  const Buffer* find(Address address) const;
  BufferOffset resolve(Address address) const;

  std::map<Address, Buffer> by_start;
  std::vector<Id> buffers;
};

class Memory {
 public:
  static constexpr std::size_t max_devices = 16;
  /// A host has 128 ranges, and other things lie in some.
  static constexpr std::size_t max_unified_chunks = 96;

  Memory(const Gpu& gpu, std::size_t ordinal);

  /// Allocates a chunk. Returns 0 if memory is exhausted.
  Address allocate(std::size_t bytes) { return allocate(bytes, false).device; }
  backend::Unified allocate_unified(std::size_t bytes) { return allocate(bytes, true); }
  void free(Address chunk) noexcept;
  std::shared_ptr<const Chunks> chunks();

  std::byte* allocate_pinned(std::size_t bytes);
  void free_pinned(std::byte* start) noexcept;
  /// Returns the buffer and offset of pinned host memory. The buffer is null for any other memory.
  BufferOffset resolve_pinned(const void* pointer);

  /// Returns the buffer that holds each virtual range's `gpuAddress`.
  Id range_table() const { return range_table_.get(); }
  /// Returns a dummy binding for an index that a kernel declares and will not use. Each index has its own, and none is
  /// read.
  BufferOffset placeholder(std::size_t index) const;

 private:
  backend::Unified allocate(std::size_t bytes, bool is_unified);
  Address alias_at_host_range(const Buffer& buffer);
  void replace_chunks(std::map<Address, Buffer> by_start);

  const Gpu& gpu_;
  const Address first_range_;
  const Buffer range_table_, placeholders_;

  std::mutex allocating_;
  std::size_t next_index_ = 0;
  std::uint64_t allocated_bytes_ = 0;
  std::map<Address, HostReservation> aliases_;

  std::mutex mutex_;
  std::shared_ptr<const Chunks> chunks_ = std::make_shared<Chunks>();
  std::map<Address, Buffer> pinned_;
};

}  // namespace weft::runtime::metal
