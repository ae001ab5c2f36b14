#include "runtime/backends/vulkan/submission.hpp"

namespace weft::runtime::vulkan {

Owned<VkSemaphore> create_timeline(const Context& context) {
  auto timeline = make_struct<VkSemaphoreTypeCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  timeline.semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE;
  auto semaphore = make_struct<VkSemaphoreCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO);
  extend(semaphore, timeline);
  return context.create("create a queue", &Api::vkCreateSemaphore, &Api::vkDestroySemaphore, semaphore);
}

Owned<VkCommandPool> create_transient_pool(const Context& context, std::uint32_t family) {
  auto pool = make_struct<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
  pool.flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT | VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
  pool.queueFamilyIndex = family;
  return context.create("create a queue", &Api::vkCreateCommandPool, &Api::vkDestroyCommandPool, pool);
}

VkCommandBuffer allocate_commands(const Context& context, VkCommandPool pool) {
  auto info = make_struct<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  info.commandPool = pool;
  info.commandBufferCount = 1;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  context.call("record commands", &Api::vkAllocateCommandBuffers, &info, &commands);
  return commands;
}

void begin_commands(const Context& context, VkCommandBuffer commands) {
  auto info = make_struct<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  info.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
  context.check(context.api().vkBeginCommandBuffer(commands, &info), "record commands");
}

void submit_between(const Context& context, Context::Queue& queue, SemaphorePoint after, VkCommandBuffer commands,
                    SemaphorePoint done) {
  context.check(context.api().vkEndCommandBuffer(commands), "record commands");
  auto values = make_struct<VkTimelineSemaphoreSubmitInfo>(VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  auto info = make_struct<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  extend(info, values);
  info.commandBufferCount = 1;
  info.pCommandBuffers = &commands;
  info.signalSemaphoreCount = values.signalSemaphoreValueCount = 1;
  info.pSignalSemaphores = &done.semaphore;
  values.pSignalSemaphoreValues = &done.value;

  constexpr VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  info.waitSemaphoreCount = values.waitSemaphoreValueCount = after.semaphore != VK_NULL_HANDLE ? 1 : 0;
  info.pWaitSemaphores = &after.semaphore;
  info.pWaitDstStageMask = &everything;
  values.pWaitSemaphoreValues = &after.value;
  context.submit(queue, info);
}

}  // namespace weft::runtime::vulkan
