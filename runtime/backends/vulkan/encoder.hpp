// Writes Weft's commands into Vulkan's command buffers, each behind a barrier.
#pragma once

#include "contract/programs/vulkan.hpp"
#include "runtime/backends/vulkan/memory.hpp"

namespace weft::runtime::vulkan {

/// These two cover all earlier commands, those of earlier batches too.
void await_earlier_commands(const Api& api, VkCommandBuffer commands);
void show_to_host(const Api& api, VkCommandBuffer commands);

/// Its command buffers must run in the order in which they were written. Its owner does the locking.
class Encoder {
 public:
  Encoder(const Context& context, Memory& memory) : context_(context), api_(context.api()), memory_(memory) {}

  /// It may compile, and needs no lock.
  static VkPipeline pipeline_for(const backend::Launch& launch);

  void launch(VkCommandBuffer commands, const backend::Launch& launch, VkPipeline pipeline);
  void copy(VkCommandBuffer commands, Place to, Place from, std::size_t bytes) const;
  void copy_rows(VkCommandBuffer commands, Place to, Place from, const backend::Rows& rows) const;
  void write(VkCommandBuffer commands, Place to, std::span<const std::byte> from);
  void fill(VkCommandBuffer commands, Address to, std::size_t bytes, std::span<const std::byte> pattern);

 private:
  std::size_t put_in_scratch(VkCommandBuffer commands, std::span<const std::byte> bytes);
  void dispatch_in_parts(VkCommandBuffer commands, image::VulkanPushConstants& push) const;

  const Context& context_;
  const Api& api_;
  Memory& memory_;
  std::optional<Buffer> scratch_;
  std::size_t scratch_offset_ = 0;
};

}  // namespace weft::runtime::vulkan
