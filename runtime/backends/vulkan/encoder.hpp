// Writes Weft's commands into Vulkan's command buffers, each behind a barrier.
#pragma once

#include "contract/programs/vulkan.hpp"
#include "runtime/backends/vulkan/memory.hpp"

namespace weft::runtime::vulkan {

/// Records a barrier that orders later commands after all earlier ones, including those of earlier batches.
void await_earlier_commands(const Api& api, VkCommandBuffer commands);
/// Records a barrier that makes the writes of all earlier commands, including those of earlier batches, visible to the
/// host.
void make_visible_to_host(const Api& api, VkCommandBuffer commands);

/// Records commands. Its command buffers must run in the order in which they were recorded. Not thread-safe: its owner
/// does the locking.
class Encoder {
 public:
  Encoder(const Context& context, Memory& memory) : context_(context), api_(context.api()), memory_(memory) {}

  /// Returns a launch's pipeline, compiling it if necessary. The caller needs no lock.
  static VkPipeline pipeline_for(const backend::Launch& launch);

  void launch(VkCommandBuffer commands, const backend::Launch& launch, VkPipeline pipeline);
  void copy(VkCommandBuffer commands, BufferOffset to, BufferOffset from, std::size_t bytes) const;
  void copy_on_device(VkCommandBuffer commands, Address to, Address from, std::size_t bytes);
  void copy_rows(VkCommandBuffer commands, BufferOffset to, BufferOffset from, const backend::Rows& rows) const;
  void write(VkCommandBuffer commands, BufferOffset to, std::span<const std::byte> from);
  void fill(VkCommandBuffer commands, Address to, std::size_t bytes, std::span<const std::byte> pattern);

 private:
  bool try_shader(VkCommandBuffer commands, const Mover::Move& move);
  std::size_t put_in_scratch(VkCommandBuffer commands, std::span<const std::byte> bytes);
  void dispatch_grid(VkCommandBuffer commands, image::VulkanPushConstants& push, std::uint32_t push_bytes) const;

  const Context& context_;
  const Api& api_;
  Memory& memory_;
  std::optional<Buffer> scratch_;
  std::size_t scratch_offset_ = 0;
};

}  // namespace weft::runtime::vulkan
