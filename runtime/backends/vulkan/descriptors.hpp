// The one descriptor set of a device, which holds every texture handle.
#pragma once

#include "contract/programs/vulkan.hpp"
#include "runtime/backends/vulkan/context.hpp"

#include <map>

namespace weft::runtime::vulkan {

class Descriptors {
 public:
  using Binding = image::VulkanTextureBinding;

  explicit Descriptors(const Context& context);

  /// Returns the layout of the kernels that use the texture units. Its push constants are those of every kernel.
  VkPipelineLayout layout() const { return layout_.get(); }
  void bind(VkCommandBuffer commands) const;

  /// Puts a view in the array for its use, and returns its index, which is never 0.
  std::uint32_t add(VkImageView view, const detail::abi::texture_use& use, bool is_integer);
  void remove(Binding binding, std::uint32_t index) noexcept;

  static Binding binding_for(const detail::abi::texture_use& use) {
    return use.is_writable ? Binding::storage : Binding::sampled;
  }

 private:
  VkSampler sampler_for(sampler how, bool is_integer);

  const Context& context_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkDescriptorPool> pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;

  std::mutex mutex_;
  std::array<std::vector<std::uint32_t>, 2> unused_;  ///< by binding
  std::map<std::tuple<filter_mode, edge_mode, filter_mode, bool>, Owned<VkSampler>> samplers_;
};

}  // namespace weft::runtime::vulkan
