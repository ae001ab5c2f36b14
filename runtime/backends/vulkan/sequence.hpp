// A graph's commands, in a secondary command buffer.
#pragma once

#include "runtime/backends/vulkan/encoder.hpp"

namespace weft::runtime::vulkan {

class Sequence final : public backend::Sequence {
 public:
  Sequence(const Context& context, Memory& memory, const std::function<void(backend::Stream&)>& commands);

  void run_in(VkCommandBuffer batch) const { context_.api().vkCmdExecuteCommands(batch, 1, &commands_); }

 private:
  const Context& context_;
  Encoder encoder_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

}  // namespace weft::runtime::vulkan
