// Transfers on the queues that only copy, which work beside the kernels of other streams.
#pragma once

#include "runtime/backends/vulkan/buffer.hpp"
#include "runtime/backends/vulkan/submission.hpp"

namespace weft::runtime::vulkan {

struct HostTransfer {
  BufferOffset to, from;
  std::size_t bytes;
  bool is_to_host;
};

/// One stream's transfers in one direction. The stream orders them, and waits for all before it destroys this. Not
/// thread-safe.
class CopyEngine {
 public:
  CopyEngine(Context& context, std::uint32_t family)
      : context_(context), semaphore_(create_timeline(context)), pool_(create_transient_pool(context, family)) {}

  /// Submits a transfer that starts at `after`, and returns its end.
  SemaphorePoint submit(const HostTransfer& transfer, SemaphorePoint after);

 private:
  VkCommandBuffer take_command_buffer();

  Context& context_;
  Owned<VkSemaphore> semaphore_;
  Owned<VkCommandPool> pool_;
  std::uint64_t submitted_ = 0;
  std::deque<VkCommandBuffer> latest_;  ///< those of the latest transfers, oldest first
};

}  // namespace weft::runtime::vulkan
