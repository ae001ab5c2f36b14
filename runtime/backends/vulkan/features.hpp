// The optional parts of Vulkan that Weft uses.
#pragma once

#include "runtime/backends/vulkan/instance.hpp"

namespace weft::runtime::vulkan {

/// From VK_KHR_shader_maximal_reconvergence, which older headers lack.
struct MaximalReconvergenceFeatures {
  VkStructureType sType;
  void* pNext;
  VkBool32 shaderMaximalReconvergence;
};

/// Those that a device has and Weft wants, chained as `vkCreateDevice` takes them.
struct Features {
  Features(const Instance& instance, VkPhysicalDevice device, const std::vector<VkExtensionProperties>& offered);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  std::vector<const char*> extensions;
  VkPhysicalDeviceFeatures2 chain = {};
  VkPhysicalDeviceVulkan11Features vulkan11 = {};
  VkPhysicalDeviceVulkan12Features vulkan12 = {};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics = {};
  VkPhysicalDeviceSubgroupSizeControlFeaturesEXT subgroup_control = {};
  MaximalReconvergenceFeatures reconvergence = {};
};

}  // namespace weft::runtime::vulkan
