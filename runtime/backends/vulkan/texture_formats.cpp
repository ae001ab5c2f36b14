#include "runtime/backends/vulkan/texture_formats.hpp"

#include <algorithm>

namespace weft::runtime::vulkan {
namespace {

using enum detail::channel_kind;

struct Family {
  detail::channel_kind kind;
  std::uint8_t channel_bytes;
  VkFormat by_channels[3];  ///< for one, two and four
};

constexpr Family families[] = {
    {unorm, 1, {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8B8A8_UNORM}},
    {unorm, 2, {VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16B16A16_UNORM}},
    {snorm, 1, {VK_FORMAT_R8_SNORM, VK_FORMAT_R8G8_SNORM, VK_FORMAT_R8G8B8A8_SNORM}},
    {snorm, 2, {VK_FORMAT_R16_SNORM, VK_FORMAT_R16G16_SNORM, VK_FORMAT_R16G16B16A16_SNORM}},
    {unsigned_integer, 1, {VK_FORMAT_R8_UINT, VK_FORMAT_R8G8_UINT, VK_FORMAT_R8G8B8A8_UINT}},
    {unsigned_integer, 2, {VK_FORMAT_R16_UINT, VK_FORMAT_R16G16_UINT, VK_FORMAT_R16G16B16A16_UINT}},
    {unsigned_integer, 4, {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32A32_UINT}},
    {signed_integer, 1, {VK_FORMAT_R8_SINT, VK_FORMAT_R8G8_SINT, VK_FORMAT_R8G8B8A8_SINT}},
    {signed_integer, 2, {VK_FORMAT_R16_SINT, VK_FORMAT_R16G16_SINT, VK_FORMAT_R16G16B16A16_SINT}},
    {signed_integer, 4, {VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32A32_SINT}},
    {floating, 2, {VK_FORMAT_R16_SFLOAT, VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT}},
    {floating, 4, {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT}},
    {srgb, 1, {VK_FORMAT_UNDEFINED, VK_FORMAT_UNDEFINED, VK_FORMAT_R8G8B8A8_SRGB}},
};

}  // namespace

VkFormat format_of(detail::texel_format format) {
  const Family* const family = std::ranges::find_if(families, [&](const Family& each) {
    return each.kind == format.kind && each.channel_bytes == format.channel_bytes;
  });
  return family->by_channels[format.channels / 2];
}

VkFormat storage_format_of(detail::texel_format format) {
  const std::uint8_t word_bytes = std::min(format.bytes(), 4U), words = format.bytes() / word_bytes;
  return format_of({unsigned_integer, words, word_bytes});
}

bool has_format(const Api& api, VkPhysicalDevice device, detail::texel_format format) {
  const auto offers = [&](VkFormat which, VkFormatFeatureFlags wanted) {
    VkFormatProperties properties{};
    api.vkGetPhysicalDeviceFormatProperties(device, which, &properties);
    return (properties.optimalTilingFeatures & wanted) == wanted;
  };
  return offers(format_of(format), VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                                       VK_FORMAT_FEATURE_TRANSFER_DST_BIT) &&
         (format.is_integer() || offers(format_of(format), VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT)) &&
         offers(storage_format_of(format), VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT);
}

bool has_every_format(const Api& api, VkPhysicalDevice device) {
  for (const Family& family : families)
    for (const std::uint8_t channels : {1, 2, 4})
      if (const detail::texel_format format{family.kind, channels, family.channel_bytes};
          format_of(format) != VK_FORMAT_UNDEFINED && !has_format(api, device, format))
        return false;
  return true;
}

}  // namespace weft::runtime::vulkan
