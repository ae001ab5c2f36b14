#include "runtime/backends/vulkan/copy_engine.hpp"

namespace weft::runtime::vulkan {

SemaphorePoint CopyEngine::submit(const HostTransfer& transfer, SemaphorePoint after) {
  const Api& api = context_.api();
  VkCommandBuffer commands = take_command_buffer();
  begin_commands(context_, commands);
  const VkBufferCopy region{transfer.from.offset, transfer.to.offset, transfer.bytes};
  api.vkCmdCopyBuffer(commands, transfer.from.buffer, transfer.to.buffer, 1, &region);
  if (transfer.is_to_host || context_.has_unified_buffers) {
    auto barrier = make_struct<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
    barrier.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
    barrier.dstAccessMask = VK_ACCESS_HOST_READ_BIT;
    api.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                             nullptr, 0, nullptr);
  }
  latest_.push_back(commands);
  submit_between(context_, context_.copy_queue(transfer.is_to_host), after, commands,
                 {semaphore_.get(), submitted_ + 1});
  return {semaphore_.get(), ++submitted_};
}

VkCommandBuffer CopyEngine::take_command_buffer() {
  std::uint64_t finished = 0;
  context_.call("copy", &Api::vkGetSemaphoreCounterValue, semaphore_.get(), &finished);
  if (latest_.empty() || finished <= submitted_ - latest_.size()) return allocate_commands(context_, pool_.get());
  VkCommandBuffer oldest = latest_.front();
  latest_.pop_front();
  return oldest;
}

}  // namespace weft::runtime::vulkan
