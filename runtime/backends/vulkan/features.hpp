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

/// From VK_KHR_cooperative_matrix, which older headers lack.
struct CooperativeMatrixFeatures {
  VkStructureType sType;
  void* pNext;
  VkBool32 cooperativeMatrix, cooperativeMatrixRobustBufferAccess;
};

/// From VK_KHR_shader_bfloat16, which older headers lack.
struct Bfloat16Features {
  VkStructureType sType;
  void* pNext;
  VkBool32 shaderBFloat16Type, shaderBFloat16DotProduct, shaderBFloat16CooperativeMatrix;
};

/// From VK_EXT_map_memory_placed, which older headers lack.
struct PlacedMappingFeatures {
  VkStructureType sType;
  void* pNext;
  VkBool32 memoryMapPlaced, memoryMapRangePlaced, memoryUnmapReserve;
};

/// The features that a device has and Weft uses, chained as `vkCreateDevice` takes them.
struct Features {
  Features(const Instance& instance, VkPhysicalDevice device, const std::vector<VkExtensionProperties>& offered);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  /// Whether a shader can index arrays of all the device's textures, which may grow while it runs.
  bool has_texture_arrays() const;

  std::vector<const char*> extensions;
  bool pushes_descriptors = false;
  VkPhysicalDeviceFeatures2 chain = {};
  VkPhysicalDeviceVulkan11Features vulkan11 = {};
  VkPhysicalDeviceVulkan12Features vulkan12 = {};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics = {};
  VkPhysicalDeviceShaderClockFeaturesKHR clocks = {};
  VkPhysicalDeviceSubgroupSizeControlFeaturesEXT subgroup_control = {};
  MaximalReconvergenceFeatures reconvergence = {};
  CooperativeMatrixFeatures matrices = {};
  Bfloat16Features bfloat16 = {};
  PlacedMappingFeatures placed_mappings = {};
};

}  // namespace weft::runtime::vulkan
