// Stages small uploads, so that the caller need neither keep the source nor wait.
#pragma once

#include "runtime/backends/opencl/memory.hpp"

namespace weft::runtime::opencl {

/// A ring buffer in pinned memory. It serves one queue, and is not thread-safe.
class WriteRing {
 public:
  WriteRing(const Context& context, Memory& memory, cl_command_queue queue);
  WriteRing(const WriteRing&) = delete;
  WriteRing& operator=(const WriteRing&) = delete;
  ~WriteRing();

  /// Queues an upload of at most the device's `max_argument_bytes`. Blocks only if the ring is full of pending writes.
  cl_int enqueue(Memory::BufferOffset to, std::span<const std::byte> from);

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
