// What can be learnt about a device without opening it.
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/backends/vulkan/features.hpp"
#include "runtime/backends/vulkan/shader_modes.hpp"

namespace weft::runtime::vulkan {

inline constexpr std::string_view architecture = "spirv1.5";
inline constexpr std::uint32_t max_argument_bytes = 32 << 10;

struct QueuePlace {
  std::uint32_t family, index;
};

struct PhysicalDevice {
  /// Queries a device. Throws with what it lacks if it cannot run every kernel.
  static PhysicalDevice query(const Instance& instance, VkPhysicalDevice handle);

  /// Returns the seconds between two timestamps.
  double seconds_between(std::uint64_t start, std::uint64_t end) const;

  Instance instance;
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  std::unique_ptr<const Features> features;
  /// Lacks the features for exact arithmetic and for tiles until the probes have added them.
  backend::Description description = {};
  /// Changes with the device and with its driver's version, for keys of the disk cache.
  std::string identity = {};

  VkPhysicalDeviceLimits limits = {};
  VkPhysicalDeviceMemoryProperties memory = {};
  std::uint64_t max_allocation_bytes = 0;
  std::uint32_t queue_family = 0;
  VkQueueFamilyProperties queues = {};
  /// The queues for long uploads and for long downloads, where those need not share the kernels' queues.
  std::array<std::optional<QueuePlace>, 2> copy_queues = {};
  std::uint32_t push_constant_bytes = 0;  ///< as many as Weft uses
  ShaderModes modes = {};
  bool requires_subgroup_size = false;
  std::uint32_t max_texture_handles = 0;  ///< the length of each array of descriptors
  bool lacks_texture_formats = false;
  bool has_nvidia_estimates = false;
};

}  // namespace weft::runtime::vulkan
