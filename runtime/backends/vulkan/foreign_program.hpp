// A compute shader from another compiler. Its pointers are the storage buffers of set 0, and its values are the push
// constants.
#pragma once

#include "runtime/backends/common/grid.hpp"
#include "runtime/backends/vulkan/memory.hpp"
#include "runtime/backends/vulkan/shader_interface.hpp"

namespace weft::runtime::vulkan {

class ForeignProgram final : public backend::Program {
 public:
  ForeignProgram(const Context& context, Memory& memory, const image::Kernel& kernel, const image::Variant& variant);

  std::uint32_t max_group_threads() const override { return context_.physical().description.limits.max_group_threads; }
  std::optional<Extent> fixed_group_size() const override;

  /// Returns the launch's pipeline, which is compiled on first use. Throws if the launch cannot run.
  VkPipeline pipeline_for(const backend::Launch& launch);
  /// Records the launch. The pipeline from `pipeline_for` must already be bound.
  void dispatch(VkCommandBuffer commands, const backend::Launch& launch) const;

 private:
  void match_parameters();
  void create_layout();
  void check(const backend::Launch& launch) const;
  Owned<VkPipeline> compile(const Extent& group_size) const;

  const Context& context_;
  Memory& memory_;
  const image::Kernel& kernel_;
  const Words code_;
  const ShaderInterface interface_;
  std::vector<std::size_t> ranges_, values_;  ///< indices of the parameters
  std::uint32_t push_bytes_ = 0;
  PFN_vkCmdPushDescriptorSetKHR push_descriptors_ = nullptr;
  Owned<VkDescriptorSetLayout> bindings_;
  Owned<VkPipelineLayout> layout_;

  std::mutex compiling_;
  std::map<Extent, Owned<VkPipeline>> pipelines_;
};

}  // namespace weft::runtime::vulkan
