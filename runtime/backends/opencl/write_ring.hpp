// Small uploads whose source the caller does not keep, and that the host should not wait for.
#pragma once

#include "runtime/backends/opencl/memory.hpp"

namespace weft::runtime::opencl {

/// Pinned memory that is used round and round. For one queue, and one thread at a time.
class WriteRing {
 public:
  WriteRing(const Context& context, Memory& memory, cl_command_queue queue);
  WriteRing(const WriteRing&) = delete;
  WriteRing& operator=(const WriteRing&) = delete;
  ~WriteRing();

  /// Takes up to the device's `max_argument_bytes`. Waits only if the ring is full of writes that have yet to run.
  cl_int enqueue(Memory::Place to, std::span<const std::byte> from);

 private:
  static constexpr std::size_t segment_count = 16;

  const Context& context_;
  cl_command_queue queue_;
  const std::size_t segment_bytes_;
  const Pinned pinned_;
  std::array<Owned<cl_event>, segment_count> last_writes_;
  std::size_t segment_ = 0;
  std::size_t used_bytes_ = 0;
};

}  // namespace weft::runtime::opencl
