// A device's buffers, and virtual addresses for them, since OpenCL 1.2 has no device addresses. Unified memory has
// the addresses of its shared virtual memory.
#pragma once

#include "runtime/backends/opencl/context.hpp"

#include <map>
#include <shared_mutex>

namespace weft::runtime::opencl {

/// Host memory that the device reaches directly.
struct Pinned {
  Owned<cl_mem> buffer;
  std::byte* bytes = nullptr;  ///< mapped until its owner unmaps it
};

class Memory {
 public:
  struct BufferOffset {
    cl_mem buffer;
    std::size_t offset;
  };

  explicit Memory(const Context& context) : context_(context) {}

  /// Allocates a chunk and returns its virtual address, or 0 if memory is exhausted.
  Address allocate(std::size_t bytes);
  backend::Unified allocate_unified(std::size_t bytes);
  void free(Address chunk, std::size_t bytes) noexcept;

  Pinned pin(std::size_t bytes);
  void unpin(const Pinned& pinned);

  /// Returns the buffer and offset of an address, which must be in a live chunk.
  BufferOffset locate(Address address) const;

  /// Returns a lock that keeps chunks from being freed. A launch needs it, since its arguments may hold stale
  /// addresses.
  std::shared_lock<std::shared_mutex> hold() const { return std::shared_lock(chunks_mutex_); }
  /// Returns the chunk that contains an address, or null if there is none. The caller must have the lock from `hold`.
  cl_mem buffer_at(Address address) const;
  /// Returns whether an address is in unified memory. The caller must have the lock from `hold`.
  bool is_unified(Address address) const;
  /// Returns what a kernel adds an address's offset in its range to, as a number. The caller must have that lock too.
  cl_ulong start_of_range(Address address) const;
  /// Lets a kernel's next launch reach every chunk, and returns the table of ranges. The device must have
  /// `feature::stored_pointers`, and the caller the lock from `hold`.
  cl_mem expose_ranges(cl_kernel kernel) const;

 private:
  struct ReleaseShared {
    void operator()(void* start) const { context->api().clSVMFree(context->handle(), start); }

    const Context* context;
  };

  struct Chunk {
    std::unique_ptr<void, ReleaseShared> shared;  ///< the shared virtual memory behind the buffer, if it has any
    Owned<cl_mem> buffer;
    std::size_t bytes = 0;
  };
  using Entry = std::pair<const Address, Chunk>;

  const Entry* find(Address address) const;
  backend::Unified add_chunk(std::size_t bytes, bool is_unified);
  Chunk create_committed(std::size_t bytes, bool is_unified);
  void enter_in_table(Address range, cl_ulong start);
  cl_command_queue queue();

  const Context& context_;

  std::mutex allocating_;
  /// A queue separate from every stream, so that allocating waits for no kernel.
  Owned<cl_command_queue> queue_;
  std::atomic<std::uint64_t> allocated_bytes_ = 0;
  Owned<cl_mem> range_table_;

  mutable std::shared_mutex chunks_mutex_;
  std::map<Address, Chunk> chunks_;
  std::vector<void*> shared_starts_;  ///< of all chunks that have shared virtual memory
};

}  // namespace weft::runtime::opencl
