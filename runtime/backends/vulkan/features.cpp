#include "runtime/backends/vulkan/features.hpp"

namespace weft::runtime::vulkan {
namespace {

constexpr auto maximal_reconvergence_features = static_cast<VkStructureType>(1'000'434'000);
constexpr auto cooperative_matrix_features = static_cast<VkStructureType>(1'000'506'000);
constexpr auto bfloat16_features = static_cast<VkStructureType>(1'000'141'000);
constexpr auto placed_mapping_features = static_cast<VkStructureType>(1'000'272'000);

/// Turns off all features but the `wanted` ones, since some, such as robust buffer access, cost speed.
template <class Structure, class... Flags> void keep_only(Structure& features, Flags Structure::*... wanted) {
  Structure kept{};
  if constexpr (requires { kept.sType; }) {
    kept.sType = features.sType;
    kept.pNext = features.pNext;
  }
  ((kept.*wanted = features.*wanted), ...);
  features = kept;
}

}  // namespace

Features::Features(const Instance& instance, VkPhysicalDevice device,
                   const std::vector<VkExtensionProperties>& offered) {
  const auto enable = [&](const char* extension) {
    const bool present = lists(offered, extension);
    if (present) extensions.push_back(extension);
    return present;
  };
  const auto ask = [&](auto& structure, VkStructureType type) {
    structure.sType = type;
    extend(chain, structure);
  };
  chain.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  ask(vulkan11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  ask(vulkan12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  enable("VK_KHR_portability_subset");
  pushes_descriptors = enable(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
  if (enable(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME))
    ask(float_atomics, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
  if (enable(VK_KHR_SHADER_CLOCK_EXTENSION_NAME))
    ask(clocks, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR);
  if (enable(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
    ask(subgroup_control, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT);
  // A validation layer may be older than these extensions.
  if (!instance.validates && enable("VK_KHR_shader_maximal_reconvergence"))
    ask(reconvergence, maximal_reconvergence_features);
  if (!instance.validates && enable("VK_KHR_cooperative_matrix")) ask(matrices, cooperative_matrix_features);
  if (!instance.validates && enable("VK_KHR_shader_bfloat16")) ask(bfloat16, bfloat16_features);
  if (!instance.validates && enable("VK_KHR_map_memory2") && enable("VK_EXT_map_memory_placed"))
    ask(placed_mappings, placed_mapping_features);
  instance.api.vkGetPhysicalDeviceFeatures2(device, &chain);

  using V10 = VkPhysicalDeviceFeatures;
  using V11 = VkPhysicalDeviceVulkan11Features;
  using V12 = VkPhysicalDeviceVulkan12Features;
  keep_only(chain.features, &V10::shaderFloat64, &V10::shaderInt16, &V10::shaderInt64,
            &V10::shaderStorageImageExtendedFormats);
  keep_only(matrices, &CooperativeMatrixFeatures::cooperativeMatrix);
  keep_only(placed_mappings, &PlacedMappingFeatures::memoryMapPlaced);
  keep_only(vulkan11, &V11::storageBuffer16BitAccess);
  keep_only(vulkan12, &V12::bufferDeviceAddress, &V12::hostQueryReset, &V12::scalarBlockLayout,
            &V12::shaderBufferInt64Atomics, &V12::shaderFloat16, &V12::shaderInt8, &V12::shaderSharedInt64Atomics,
            &V12::shaderSubgroupExtendedTypes, &V12::storageBuffer8BitAccess, &V12::subgroupBroadcastDynamicId,
            &V12::timelineSemaphore, &V12::vulkanMemoryModel, &V12::runtimeDescriptorArray,
            &V12::descriptorBindingPartiallyBound, &V12::descriptorBindingUpdateUnusedWhilePending,
            &V12::descriptorBindingSampledImageUpdateAfterBind, &V12::descriptorBindingStorageImageUpdateAfterBind,
            &V12::shaderSampledImageArrayNonUniformIndexing, &V12::shaderStorageImageArrayNonUniformIndexing);
}

bool Features::has_texture_arrays() const {
  return chain.features.shaderStorageImageExtendedFormats && vulkan12.runtimeDescriptorArray &&
         vulkan12.descriptorBindingPartiallyBound && vulkan12.descriptorBindingUpdateUnusedWhilePending &&
         vulkan12.descriptorBindingSampledImageUpdateAfterBind &&
         vulkan12.descriptorBindingStorageImageUpdateAfterBind && vulkan12.shaderSampledImageArrayNonUniformIndexing &&
         vulkan12.shaderStorageImageArrayNonUniformIndexing;
}

}  // namespace weft::runtime::vulkan
