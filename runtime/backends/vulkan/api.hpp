// The Vulkan functions that Weft calls. They are found at run time, so that programs start without a loader.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <string>
#include <type_traits>
#include <vector>

#define WEFT_VULKAN_GLOBAL_FUNCTIONS(X)     \
  X(vkCreateInstance)                       \
  X(vkEnumerateInstanceExtensionProperties) \
  X(vkEnumerateInstanceLayerProperties)     \
  X(vkEnumerateInstanceVersion)

#define WEFT_VULKAN_INSTANCE_FUNCTIONS(X)     \
  X(vkAllocateCommandBuffers)                 \
  X(vkAllocateDescriptorSets)                 \
  X(vkAllocateMemory)                         \
  X(vkBeginCommandBuffer)                     \
  X(vkBindBufferMemory)                       \
  X(vkBindImageMemory)                        \
  X(vkCmdBindDescriptorSets)                  \
  X(vkCmdBindPipeline)                        \
  X(vkCmdCopyBuffer)                          \
  X(vkCmdCopyBufferToImage)                   \
  X(vkCmdCopyImageToBuffer)                   \
  X(vkCmdDispatch)                            \
  X(vkCmdExecuteCommands)                     \
  X(vkCmdFillBuffer)                          \
  X(vkCmdPipelineBarrier)                     \
  X(vkCmdPushConstants)                       \
  X(vkCmdUpdateBuffer)                        \
  X(vkCmdWriteTimestamp)                      \
  X(vkCreateBuffer)                           \
  X(vkCreateCommandPool)                      \
  X(vkCreateComputePipelines)                 \
  X(vkCreateDescriptorPool)                   \
  X(vkCreateDescriptorSetLayout)              \
  X(vkCreateDevice)                           \
  X(vkCreateImage)                            \
  X(vkCreateImageView)                        \
  X(vkCreatePipelineCache)                    \
  X(vkCreatePipelineLayout)                   \
  X(vkCreateQueryPool)                        \
  X(vkCreateSampler)                          \
  X(vkCreateSemaphore)                        \
  X(vkCreateShaderModule)                     \
  X(vkDestroyBuffer)                          \
  X(vkDestroyCommandPool)                     \
  X(vkDestroyDescriptorPool)                  \
  X(vkDestroyDescriptorSetLayout)             \
  X(vkDestroyDevice)                          \
  X(vkDestroyImage)                           \
  X(vkDestroyImageView)                       \
  X(vkDestroyPipeline)                        \
  X(vkDestroyPipelineCache)                   \
  X(vkDestroyPipelineLayout)                  \
  X(vkDestroyQueryPool)                       \
  X(vkDestroySampler)                         \
  X(vkDestroySemaphore)                       \
  X(vkDestroyShaderModule)                    \
  X(vkEndCommandBuffer)                       \
  X(vkEnumerateDeviceExtensionProperties)     \
  X(vkEnumeratePhysicalDevices)               \
  X(vkFreeMemory)                             \
  X(vkGetBufferDeviceAddress)                 \
  X(vkGetBufferMemoryRequirements)            \
  X(vkGetDeviceProcAddr)                      \
  X(vkGetDeviceQueue)                         \
  X(vkGetImageMemoryRequirements)             \
  X(vkGetPhysicalDeviceFeatures2)             \
  X(vkGetPhysicalDeviceFormatProperties)      \
  X(vkGetPhysicalDeviceImageFormatProperties) \
  X(vkGetPhysicalDeviceMemoryProperties)      \
  X(vkGetPhysicalDeviceProperties)            \
  X(vkGetPhysicalDeviceProperties2)           \
  X(vkGetPhysicalDeviceQueueFamilyProperties) \
  X(vkGetPipelineCacheData)                   \
  X(vkGetQueryPoolResults)                    \
  X(vkGetSemaphoreCounterValue)               \
  X(vkMapMemory)                              \
  X(vkQueueSubmit)                            \
  X(vkQueueWaitIdle)                          \
  X(vkResetQueryPool)                         \
  X(vkUpdateDescriptorSets)                   \
  X(vkWaitSemaphores)

namespace weft::runtime::vulkan {

struct Api {
  /// Binds the functions that need no instance. Throws if there is no loader, or it is too old.
  static Api open();
  /// Binds the functions that need an instance.
  void bind(VkInstance instance);

  PFN_vkGetInstanceProcAddr vkGetInstanceProcAddr = nullptr;
#define WEFT_DECLARE(name) PFN_##name name = nullptr;
  WEFT_VULKAN_GLOBAL_FUNCTIONS(WEFT_DECLARE)
  WEFT_VULKAN_INSTANCE_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
  bool is_shared = false;  ///< the program had loaded Vulkan itself
};

/// Describes a result, as in "the device was lost (VK_ERROR_DEVICE_LOST)".
std::string explain(VkResult result);

/// Returns a zero-initialised Vulkan structure with its `sType` set.
template <class Structure> Structure make_struct(VkStructureType type) {
  Structure structure{};  // NOLINT(bugprone-invalid-enum-default-initialization): the caller fills it in
  structure.sType = type;
  return structure;
}

/// Adds `link` to the `pNext` chain of `head`.
template <class Head, class Link> void extend(Head& head, Link& link) {
  link.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
  head.pNext = &link;
}

/// Returns whether a query succeeded. Throws if the driver ran out of memory.
bool query_succeeded(VkResult result);

/// Calls a function that lists items through its last two parameters. Throws if memory runs out, and returns no items
/// after any other failure.
template <class Item, class Function, class... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments) {
  std::uint32_t count = 0;
  const auto ask = [&](Item* room) {
    if constexpr (std::is_void_v<decltype(function(arguments..., &count, room))>) {
      function(arguments..., &count, room);
    } else if (!query_succeeded(function(arguments..., &count, room))) {
      count = 0;
    }
  };
  ask(nullptr);
  std::vector<Item> items(count);
  if (count != 0) ask(items.data());
  items.resize(count);
  return items;
}

bool lists(const std::vector<VkExtensionProperties>& extensions, std::string_view name);

}  // namespace weft::runtime::vulkan
