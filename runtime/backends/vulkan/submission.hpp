// Command buffers, and the timeline semaphores that order their submissions on different hardware queues.
#pragma once

#include "runtime/backends/vulkan/context.hpp"

namespace weft::runtime::vulkan {

/// A value that a timeline semaphore will reach.
struct SemaphorePoint {
  VkSemaphore semaphore = VK_NULL_HANDLE;
  std::uint64_t value = 0;
};

Owned<VkSemaphore> create_timeline(const Context& context);
/// Creates a pool whose command buffers are each recorded again for every submission.
Owned<VkCommandPool> create_transient_pool(const Context& context, std::uint32_t family);
VkCommandBuffer allocate_commands(const Context& context, VkCommandPool pool);
void begin_commands(const Context& context, VkCommandBuffer commands);

/// Ends and submits commands that start at `after`, unless that has no semaphore, and that signal `done`.
void submit_between(const Context& context, Context::Queue& queue, SemaphorePoint after, VkCommandBuffer commands,
                    SemaphorePoint done);

}  // namespace weft::runtime::vulkan
