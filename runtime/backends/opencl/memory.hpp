// A device's buffers, and the addresses that OpenCL 1.2 does not give them.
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
  struct Place {
    cl_mem buffer;
    std::size_t offset;
  };

  explicit Memory(const Context& context) : context_(context) {}

  /// As in `backend::Device`.
  Address allocate(std::size_t bytes);
  void free(Address chunk, std::size_t bytes) noexcept;

  Pinned pin(std::size_t bytes);
  void unpin(const Pinned& pinned);

  /// For an address inside a chunk that is in use.
  Place locate(Address address) const;

  /// While it is held, no chunk is freed. A launch needs that, since its arguments may hold stale addresses.
  std::shared_lock<std::shared_mutex> hold() const { return std::shared_lock(chunks_mutex_); }
  /// Null if the address is in no chunk of this device. The caller must `hold`.
  cl_mem buffer_at(Address address) const;

 private:
  Owned<cl_mem> create_committed(std::size_t bytes);
  cl_command_queue queue();

  const Context& context_;

  std::mutex allocating_;
  /// Apart from every stream, so that allocating waits for no kernel.
  Owned<cl_command_queue> queue_;
  std::atomic<std::uint64_t> allocated_bytes_ = 0;

  mutable std::shared_mutex chunks_mutex_;
  std::map<Address, Owned<cl_mem>> chunks_;
};

}  // namespace weft::runtime::opencl
