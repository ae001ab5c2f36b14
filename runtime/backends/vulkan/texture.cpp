#include "runtime/backends/vulkan/texture.hpp"

#include "runtime/backends/common/texture_limits.hpp"
#include "runtime/backends/vulkan/texture_formats.hpp"

namespace weft::runtime::vulkan {
namespace {

constexpr const char* action = "create a texture";

VkImageSubresourceRange levels_from(std::uint32_t first, std::uint32_t count) {
  return {VK_IMAGE_ASPECT_COLOR_BIT, first, count, 0, VK_REMAINING_ARRAY_LAYERS};
}

}  // namespace

Texture::Texture(const Context& context, Descriptors& descriptors, backend::Stream& setup,
                 const detail::abi::texture_description& described)
    : context_(context), descriptors_(descriptors), described_(described) {
  allocate();
  auto barrier = make_struct<VkImageMemoryBarrier>(VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER);
  barrier.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  barrier.newLayout = VK_IMAGE_LAYOUT_GENERAL;
  barrier.srcQueueFamilyIndex = barrier.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED;
  barrier.image = image_.get();
  barrier.subresourceRange = levels_from(0, described.levels);
  setup.run_native([&](const native_queue& native) {
    context.api().vkCmdPipelineBarrier(static_cast<VkCommandBuffer>(native.commands), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
  });
  setup.finish();
}

Texture::~Texture() {
  for (const Handle& handle : handles_) descriptors_.remove(handle.binding, handle.index);
}

void Texture::allocate() {
  const auto [width, height, third] = described_.size.along;
  auto info = make_struct<VkImageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO);
  info.imageType = is_volume() ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
  info.format = format_of(described_.type.format);
  info.extent = {width, height, is_volume() ? third : 1};
  info.mipLevels = described_.levels;
  info.arrayLayers = has_layers() ? third : 1;
  info.samples = VK_SAMPLE_COUNT_1_BIT;
  info.usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

  VkImageFormatProperties limits{};
  context_.check(context_.api().vkGetPhysicalDeviceImageFormatProperties(
                     context_.physical().handle, info.format, info.imageType, info.tiling, info.usage, 0, &limits),
                 action);
  const VkExtent3D& most = limits.maxExtent;
  backend::check_texture_size(described_, {{most.width, most.height, is_volume() ? most.depth : limits.maxArrayLayers}},
                              context_.name());
  if (const std::size_t bytes = described_.size.texels() * described_.type.format.bytes();
      bytes > limits.maxResourceSize)
    fail(errc::invalid_argument, "cannot create a texture of ", bytes, " bytes: the limit on ", context_.name(), " is ",
         limits.maxResourceSize);
  if (described_.is_writable) {
    // Only the view of its bits is a storage image, since few devices can store every format, and none sRGB.
    info.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
    info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  }
  image_ = context_.create(action, &Api::vkCreateImage, &Api::vkDestroyImage, info);

  VkMemoryRequirements needs{};
  context_.api().vkGetImageMemoryRequirements(context_.device(), image_.get(), &needs);
  if (needs.size >
      std::min(context_.physical().max_allocation_bytes, context_.physical().description.limits.memory_bytes))
    context_.check(VK_ERROR_OUT_OF_DEVICE_MEMORY, action);
  auto allocation = make_struct<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  allocation.allocationSize = needs.size;
  allocation.memoryTypeIndex = choose_memory_type(context_, needs.memoryTypeBits, Placement::local);
  memory_ = context_.create(action, &Api::vkAllocateMemory, &Api::vkFreeMemory, allocation);
  context_.call(action, &Api::vkBindImageMemory, image_.get(), memory_.get(), 0);
}

std::uint64_t Texture::create_handle(const detail::abi::texture_use& use) {
  const detail::texel_format format = described_.type.format;
  auto usage = make_struct<VkImageViewUsageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO);
  usage.usage = use.is_writable ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
  auto info = make_struct<VkImageViewCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO);
  extend(info, usage);
  info.image = image_.get();
  info.viewType = is_volume()    ? VK_IMAGE_VIEW_TYPE_3D
                  : has_layers() ? VK_IMAGE_VIEW_TYPE_2D_ARRAY
                                 : VK_IMAGE_VIEW_TYPE_2D;
  info.format = use.is_writable ? storage_format_of(format) : format_of(format);
  info.subresourceRange = levels_from(use.first_level, use.levels);
  Owned<VkImageView> view = context_.create(action, &Api::vkCreateImageView, &Api::vkDestroyImageView, info);
  handles_.reserve(handles_.size() + 1);
  const std::uint32_t index = descriptors_.add(view.get(), use, format.is_integer());
  handles_.push_back({std::move(view), Descriptors::binding_for(use), index});
  return index;
}

void Texture::record_copy(VkCommandBuffer commands, const backend::TexelCopy& copy, BufferOffset texels) const {
  const auto [x, y, z] = copy.origin.along;
  const auto [width, height, third] = copy.size.along;
  VkBufferImageCopy region{};
  region.bufferOffset = texels.offset;
  region.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, copy.level, has_layers() ? z : 0, has_layers() ? third : 1};
  region.imageOffset = {static_cast<int>(x), static_cast<int>(y), static_cast<int>(is_volume() ? z : 0)};
  region.imageExtent = {width, height, is_volume() ? third : 1};
  if (copy.is_to_texture) {
    context_.api().vkCmdCopyBufferToImage(commands, texels.buffer, image_.get(), VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  } else {
    context_.api().vkCmdCopyImageToBuffer(commands, image_.get(), VK_IMAGE_LAYOUT_GENERAL, texels.buffer, 1, &region);
  }
}

}  // namespace weft::runtime::vulkan
