#include "runtime/backends/vulkan/physical_device.hpp"

#include "contract/dispatch.hpp"
#include "contract/programs/vulkan.hpp"
#include "runtime/backends/vulkan/texture_formats.hpp"
#include "runtime/core/message.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace weft::runtime::vulkan {
namespace {

/// A ballot is 64 bits.
constexpr std::uint32_t max_subgroup_size = 64;
/// Kernels that fix a size nearly always fix this one, and AMD's own compiler chooses it wherever a chip has it.
constexpr std::uint32_t preferred_subgroup_size = 32;

/// All the properties that Weft queries. Those of an extension that the device lacks stay zero.
struct Properties {
  VkPhysicalDeviceProperties vulkan10;
  VkPhysicalDeviceVulkan11Properties vulkan11;
  VkPhysicalDeviceVulkan12Properties vulkan12;
  VkPhysicalDeviceSubgroupSizeControlPropertiesEXT subgroup_control;
  VkPhysicalDeviceMaintenance4PropertiesKHR maintenance4;
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia_cores;
  VkPhysicalDeviceShaderCorePropertiesAMD amd_cores;
};

Properties query_properties(const Api& api, VkPhysicalDevice device,
                            const std::vector<VkExtensionProperties>& extensions) {
  Properties all{};  // NOLINT(bugprone-invalid-enum-default-initialization): the driver fills it in
  auto chain = make_struct<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  const auto ask = [&](auto& structure, VkStructureType type) {
    structure.sType = type;
    extend(chain, structure);
  };
  ask(all.vulkan11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  ask(all.vulkan12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  if (lists(extensions, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
    ask(all.subgroup_control, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT);
  if (lists(extensions, VK_KHR_MAINTENANCE_4_EXTENSION_NAME))
    ask(all.maintenance4, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES_KHR);
  if (lists(extensions, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME))
    ask(all.nvidia_cores, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
  if (lists(extensions, VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME))
    ask(all.amd_cores, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD);
  api.vkGetPhysicalDeviceProperties2(device, &chain);
  all.vulkan10 = chain.properties;
  return all;
}

std::uint32_t version_of(const VkPhysicalDeviceProperties& properties) {
  return VK_API_VERSION_MAJOR(properties.apiVersion) * 100 + VK_API_VERSION_MINOR(properties.apiVersion) * 10;
}

std::string identity_of(const Properties& all) {
  const VkPhysicalDeviceProperties& device = all.vulkan10;
  std::string identity = concat(device.vendorID, " ", device.deviceID, " ", device.deviceName, " ",
                                device.driverVersion, " ", all.vulkan12.driverName, " ", all.vulkan12.driverInfo);
  for (const std::uint8_t byte : device.pipelineCacheUUID) identity += concat(" ", byte);
  return identity;
}

/// Prefers a family without graphics, whose work does not queue behind the desktop's.
void choose_queue_families(PhysicalDevice& device) {
  const auto families =
      enumerate<VkQueueFamilyProperties>(device.instance.api.vkGetPhysicalDeviceQueueFamilyProperties, device.handle);
  const auto only_copies = std::ranges::find_if(families, [](const VkQueueFamilyProperties& family) {
    return (family.queueFlags & ~VkQueueFlags{VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT}) ==
           VK_QUEUE_TRANSFER_BIT;
  });
  if (only_copies != families.end()) {
    const auto family = static_cast<std::uint32_t>(only_copies - families.begin());
    device.copy_queues = {QueuePlace{family, 0}, QueuePlace{family, std::min(only_copies->queueCount - 1, 1U)}};
  }
  for (std::uint32_t index = 0; index < families.size(); ++index) {
    const VkQueueFamilyProperties& family = families[index];
    if ((family.queueFlags & VK_QUEUE_COMPUTE_BIT) == 0 || family.timestampValidBits == 0) continue;
    device.queue_family = index;
    device.queues = family;
    if ((family.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0) return;
  }
}

/// Returns whether pipelines should fix their subgroup size. Not if the device has only one, since doing so may limit
/// the group size.
bool should_require_subgroup_size(const VkPhysicalDeviceSubgroupSizeControlPropertiesEXT& sizes,
                                  const Features& features) {
  return features.subgroup_control.subgroupSizeControl && sizes.minSubgroupSize != sizes.maxSubgroupSize &&
         (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
}

std::uint32_t choose_subgroup_size(const Properties& all, bool required) {
  const auto& sizes = all.subgroup_control;
  return required ? std::clamp(preferred_subgroup_size, sizes.minSubgroupSize, sizes.maxSubgroupSize)
                  : all.vulkan11.subgroupSize;
}

void require_baseline(const PhysicalDevice& device, const VkPhysicalDeviceVulkan11Properties& subgroups) {
  const VkPhysicalDeviceVulkan12Features& vulkan12 = device.features->vulkan12;
  constexpr VkSubgroupFeatureFlags operations =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT;
  std::string missing;
  const auto need = [&](bool present, const char* what) {
    if (!present) missing += concat(missing.empty() ? "" : ", ", what);
  };
  need(device.features->chain.features.shaderInt64, "64-bit integers");
  need(vulkan12.bufferDeviceAddress, "buffer device addresses");
  need(vulkan12.vulkanMemoryModel, "the Vulkan memory model");
  need(vulkan12.timelineSemaphore, "timeline semaphores");
  need(vulkan12.hostQueryReset && device.queues.queueCount != 0, "a compute queue with timestamps");
  need((subgroups.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
           (subgroups.subgroupSupportedOperations & operations) == operations,
       "subgroup shuffles and ballots");
  need(device.description.limits.subgroup_size <= max_subgroup_size, "subgroups of at most 64 threads");
  if (!missing.empty()) fail(errc::unsupported, "it lacks ", missing);
}

/// Weft promises the same bits for `half` on every device. lavapipe keeps its denormals without saying so.
bool has_exact_half(const Features& features, const ShaderModes& modes, VkDriverId driver) {
  const std::uint32_t declared = 16 | 32 | (features.chain.features.shaderFloat64 ? 64 : 0);
  const auto has = [&](const FloatControl& mode) { return (mode.usable_widths(declared) & 16) != 0; };
  return features.vulkan12.shaderFloat16 && features.chain.features.shaderInt16 &&
         features.vulkan11.storageBuffer16BitAccess && has(modes.round_to_even) && has(modes.preserve_special_values) &&
         (has(modes.preserve_denormals) || driver == VK_DRIVER_ID_MESA_LLVMPIPE);
}

std::uint64_t feature_bits(const Features& features, const ShaderModes& modes, VkDriverId driver) {
  const VkPhysicalDeviceVulkan12Features& vulkan12 = features.vulkan12;
  const auto bit = [](feature kind, bool present) { return present ? detail::feature_bit(kind) : 0; };
  return bit(feature::unified_memory, true) | bit(feature::fp64, features.chain.features.shaderFloat64) |
         bit(feature::fp16, has_exact_half(features, modes, driver)) |
         bit(feature::int64_atomics, vulkan12.shaderBufferInt64Atomics) |
         bit(feature::shared_int64_atomics, vulkan12.shaderSharedInt64Atomics) |
         bit(feature::float_atomics, features.float_atomics.shaderBufferFloat32AtomicAdd &&
                                         features.float_atomics.shaderSharedFloat32AtomicAdd) |
         bit(feature::double_atomics, features.float_atomics.shaderBufferFloat64AtomicAdd &&
                                          features.float_atomics.shaderSharedFloat64AtomicAdd) |
         bit(feature::clock, features.clocks.shaderSubgroupClock) | bit(feature::stored_pointers, true) |
         bit(feature::texture_units, features.has_texture_arrays()) |
         bit(feature::narrow_storage, vulkan12.storageBuffer8BitAccess && features.vulkan11.storageBuffer16BitAccess);
}

std::uint32_t compute_units(const Properties& all) {
  if (all.nvidia_cores.shaderSMCount != 0) return all.nvidia_cores.shaderSMCount;
  if (const VkPhysicalDeviceShaderCorePropertiesAMD& amd = all.amd_cores; amd.shaderEngineCount != 0)
    return amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray;
  if (all.vulkan10.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) return std::max(std::thread::hardware_concurrency(), 1U);
  constexpr std::uint32_t guess = 32;  // Vulkan itself has no such query.
  return guess;
}

/// Returns the size of the heap that buffers come from, which is the heap of the first device-local memory type.
std::uint64_t memory_bytes(const VkPhysicalDeviceMemoryProperties& memory) {
  const VkMemoryType* const type = std::ranges::find_if(memory.memoryTypes, [](const VkMemoryType& each) {
    return (each.propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
  });
  return memory.memoryHeaps[type->heapIndex].size;
}

device_limits limits_of(const PhysicalDevice& device, const Properties& all) {
  const std::uint32_t subgroup_size = choose_subgroup_size(all, device.requires_subgroup_size);
  std::uint32_t threads = std::min({image::max_group_threads, device.limits.maxComputeWorkGroupInvocations,
                                    device.limits.maxComputeWorkGroupSize[0]});
  if (device.requires_subgroup_size)
    threads = std::min<std::uint64_t>(threads,
                                      std::uint64_t{all.subgroup_control.maxComputeWorkgroupSubgroups} * subgroup_size);
  return {.memory_bytes = memory_bytes(device.memory),
          .compute_units = compute_units(all),
          .subgroup_size = subgroup_size,
          .max_group_threads = threads,
          .max_group_size = {threads, threads, threads},
          .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
          .max_shared_bytes = device.limits.maxComputeSharedMemorySize,
          .max_argument_bytes = max_argument_bytes};
}

std::uint32_t descriptor_count(const VkPhysicalDeviceVulkan12Properties& limits) {
  // The descriptors take memory from a program's first texture on.
  constexpr std::uint32_t enough = 1 << 15;
  return std::min({enough, limits.maxPerStageDescriptorUpdateAfterBindSamplers,
                   limits.maxPerStageDescriptorUpdateAfterBindSampledImages,
                   limits.maxPerStageDescriptorUpdateAfterBindStorageImages,
                   limits.maxDescriptorSetUpdateAfterBindSamplers, limits.maxDescriptorSetUpdateAfterBindSampledImages,
                   limits.maxDescriptorSetUpdateAfterBindStorageImages, limits.maxPerStageUpdateAfterBindResources / 2,
                   limits.maxUpdateAfterBindDescriptorsInAllPools / 2});
}

ShaderModes modes_of(const VkPhysicalDeviceVulkan12Properties& floats, const Features& features) {
  const auto widths = [](bool half, bool single, bool twice) -> std::uint32_t {
    return (half ? 16 : 0) | (single ? 32 : 0) | (twice ? 64 : 0);
  };
  const auto tied = [&](VkShaderFloatControlsIndependence independence) {
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL) return 0U;
    return widths(true, independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE, true);
  };
  return {.preserve_special_values = {widths(floats.shaderSignedZeroInfNanPreserveFloat16,
                                             floats.shaderSignedZeroInfNanPreserveFloat32,
                                             floats.shaderSignedZeroInfNanPreserveFloat64)},
          .preserve_denormals = {widths(floats.shaderDenormPreserveFloat16, floats.shaderDenormPreserveFloat32,
                                        floats.shaderDenormPreserveFloat64),
                                 tied(floats.denormBehaviorIndependence)},
          .round_to_even = {widths(floats.shaderRoundingModeRTEFloat16, floats.shaderRoundingModeRTEFloat32,
                                   floats.shaderRoundingModeRTEFloat64),
                            tied(floats.roundingModeIndependence)},
          .maximal_reconvergence = features.reconvergence.shaderMaximalReconvergence != VK_FALSE};
}

}  // namespace

double PhysicalDevice::seconds_between(std::uint64_t start, std::uint64_t end) const {
  const std::uint32_t unused_bits = 64 - queues.timestampValidBits;
  const std::int64_t ticks = static_cast<std::int64_t>((end - start) << unused_bits) >> unused_bits;
  return static_cast<double>(ticks) * limits.timestampPeriod / 1e9;
}

PhysicalDevice PhysicalDevice::query(const Instance& instance, VkPhysicalDevice handle) {
  const Api& api = instance.api;
  VkPhysicalDeviceProperties basics{};
  api.vkGetPhysicalDeviceProperties(handle, &basics);
  if (basics.apiVersion < VK_API_VERSION_1_2) fail(errc::unsupported, "its driver is older than Vulkan 1.2");

  const auto extensions = enumerate<VkExtensionProperties>(api.vkEnumerateDeviceExtensionProperties, handle, nullptr);
  const Properties all = query_properties(api, handle, extensions);
  PhysicalDevice device{instance, handle, std::make_unique<Features>(instance, handle, extensions)};
  device.identity = identity_of(all);
  device.limits = basics.limits;
  api.vkGetPhysicalDeviceMemoryProperties(handle, &device.memory);
  device.max_allocation_bytes = all.vulkan11.maxMemoryAllocationSize;
  const bool is_nvidia = all.vulkan12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
  // A driver may refuse a larger allocation. NVIDIA's reports 4 GB, but allows whatever fits.
  if (const std::uint64_t limit = all.maintenance4.maxBufferSize; limit != 0)
    device.max_allocation_bytes = is_nvidia ? limit : std::min(device.max_allocation_bytes, limit);
  choose_queue_families(device);
  const bool pushes_all = basics.limits.maxPushConstantsSize >= sizeof(image::VulkanPushConstants) &&
                          std::getenv("WEFT_VULKAN_SMALL_PUSH_CONSTANTS") == nullptr;
  device.push_constant_bytes = pushes_all ? sizeof(image::VulkanPushConstants) : image::small_push_constant_bytes;
  device.modes = modes_of(all.vulkan12, *device.features);
  // NVIDIA rounds to even by default. Requesting the mode slows division, and keeps denormals in only some operations.
  if (is_nvidia) device.modes.round_to_even.supported_widths &= ~32U;
  device.requires_subgroup_size = should_require_subgroup_size(all.subgroup_control, *device.features);
  device.max_texture_handles = descriptor_count(all.vulkan12);
  device.has_nvidia_estimates = is_nvidia;
  device.lacks_texture_formats = !has_every_format(api, handle);
  device.description = {.model = basics.deviceName,
                        .architecture = std::string(architecture),
                        .version = version_of(basics),
                        .features = feature_bits(*device.features, device.modes, all.vulkan12.driverID),
                        .limits = limits_of(device, all),
                        .software = basics.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                        .driver = device.identity};
  require_baseline(device, all.vulkan11);
  return device;
}

}  // namespace weft::runtime::vulkan
