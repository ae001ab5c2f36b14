// Vulkan's formats for Weft's texels.
#pragma once

#include "runtime/backends/vulkan/api.hpp"

#include <weft/contract/texture.hpp>

namespace weft::runtime::vulkan {

VkFormat format_of(detail::texel_format format);
/// Returns the format of unsigned integers through which kernels load and store a texel's bits.
VkFormat storage_format_of(detail::texel_format format);

/// Whether the device can copy, sample and store the format, and blend it too unless it has integers.
bool has_format(const Api& api, VkPhysicalDevice device, detail::texel_format format);
bool has_every_format(const Api& api, VkPhysicalDevice device);

}  // namespace weft::runtime::vulkan
