#include "runtime/backends/vulkan/descriptors.hpp"

#include "runtime/core/message.hpp"

namespace weft::runtime::vulkan {
namespace {

constexpr const char* action = "create a texture";

/// By binding.
constexpr VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};

Owned<VkDescriptorSetLayout> create_set_layout(const Context& context) {
  const std::uint32_t count = context.physical().max_texture_handles;
  const VkDescriptorSetLayoutBinding bindings[] = {{0, types[0], count, VK_SHADER_STAGE_COMPUTE_BIT, nullptr},
                                                   {1, types[1], count, VK_SHADER_STAGE_COMPUTE_BIT, nullptr}};
  constexpr VkDescriptorBindingFlags changing = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                                VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT |
                                                VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
  const VkDescriptorBindingFlags each[] = {changing, changing};
  auto flags = make_struct<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  auto info = make_struct<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
  info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
  info.bindingCount = flags.bindingCount = std::size(bindings);
  info.pBindings = bindings;
  flags.pBindingFlags = each;
  extend(info, flags);
  return context.create(action, &Api::vkCreateDescriptorSetLayout, &Api::vkDestroyDescriptorSetLayout, info);
}

}  // namespace

Descriptors::Descriptors(const Context& context) : context_(context), set_layout_(create_set_layout(context)) {
  VkDescriptorSetLayout set_layout = set_layout_.get();
  layout_ = context.create_layout({&set_layout, 1});

  const std::uint32_t count = context.physical().max_texture_handles;
  const VkDescriptorPoolSize sizes[] = {{types[0], count}, {types[1], count}};
  auto pool = make_struct<VkDescriptorPoolCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO);
  pool.flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
  pool.maxSets = 1;
  pool.poolSizeCount = std::size(sizes);
  pool.pPoolSizes = sizes;
  pool_ = context.create(action, &Api::vkCreateDescriptorPool, &Api::vkDestroyDescriptorPool, pool);

  auto set = make_struct<VkDescriptorSetAllocateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO);
  set.descriptorPool = pool_.get();
  set.descriptorSetCount = 1;
  set.pSetLayouts = &set_layout;
  context.call(action, &Api::vkAllocateDescriptorSets, &set, &set_);
  for (std::vector<std::uint32_t>& indices : unused_)
    for (std::uint32_t index = count - 1; index > 0; --index) indices.push_back(index);
}

void Descriptors::bind(VkCommandBuffer commands) const {
  context_.api().vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout(), 0, 1, &set_, 0, nullptr);
}

std::uint32_t Descriptors::add(VkImageView view, const detail::abi::texture_use& use, bool is_integer) {
  const auto binding = static_cast<std::uint32_t>(binding_for(use));
  const std::lock_guard lock(mutex_);
  if (unused_[binding].empty())
    fail(errc::out_of_memory, context_.name(), " has room for ", context_.physical().max_texture_handles - 1,
         " different texture handles, and all are in use; destroy some textures, or join them as layers");
  const VkDescriptorImageInfo image{use.is_writable ? VK_NULL_HANDLE : sampler_for(use.sampler, is_integer), view,
                                    VK_IMAGE_LAYOUT_GENERAL};
  auto write = make_struct<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
  write.dstSet = set_;
  write.dstBinding = binding;
  write.dstArrayElement = unused_[binding].back();
  write.descriptorCount = 1;
  write.descriptorType = types[binding];
  write.pImageInfo = &image;
  context_.api().vkUpdateDescriptorSets(context_.device(), 1, &write, 0, nullptr);
  unused_[binding].pop_back();
  return write.dstArrayElement;
}

void Descriptors::remove(Binding binding, std::uint32_t index) noexcept {
  const std::lock_guard lock(mutex_);
  unused_[static_cast<int>(binding)].push_back(index);
}

VkSampler Descriptors::sampler_for(sampler how, bool is_integer) {
  Owned<VkSampler>& known = samplers_[{how.filter, how.edge, how.level_filter, is_integer}];
  if (known.get() != VK_NULL_HANDLE) return known.get();
  constexpr VkSamplerAddressMode by_edge[] = {VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                              VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
                                              VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
  auto info = make_struct<VkSamplerCreateInfo>(VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO);
  info.magFilter = info.minFilter = how.filter == filter_mode::linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  info.mipmapMode =
      how.level_filter == filter_mode::linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST;
  info.addressModeU = info.addressModeV = info.addressModeW = by_edge[static_cast<int>(how.edge)];
  info.maxLod = VK_LOD_CLAMP_NONE;
  info.borderColor = is_integer ? VK_BORDER_COLOR_INT_TRANSPARENT_BLACK : VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK;
  known = context_.create(action, &Api::vkCreateSampler, &Api::vkDestroySampler, info);
  return known.get();
}

}  // namespace weft::runtime::vulkan
