#include "runtime/backends/vulkan/program.hpp"

#include "runtime/core/message.hpp"
#include "runtime/core/publish.hpp"
#include "runtime/os/disk_cache.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <algorithm>

namespace weft::runtime::vulkan {
namespace {

using image::VulkanConstant;

constexpr std::uint32_t id_of(VulkanConstant constant) { return static_cast<std::uint32_t>(constant); }

constexpr std::uint32_t shared_array_granule = 16;

std::string_view bytes_of(std::span<const std::uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

/// Returns a pipeline cache's data. Empty if the driver does not provide it.
std::string contents_of(const Context& context, VkPipelineCache cache) {
  std::size_t size = 0;
  if (context.try_call(&Api::vkGetPipelineCacheData, cache, &size, nullptr) != VK_SUCCESS) return {};
  std::string data(size, '\0');
  if (context.try_call(&Api::vkGetPipelineCacheData, cache, &size, data.data()) != VK_SUCCESS) return {};
  data.resize(size);
  return data;
}

}  // namespace

Program::Program(const Context& context, const image::Kernel& kernel, const image::Variant& variant,
                 const image::VulkanProgram& code, Address constants, const Descriptors* textures)
    : context_(context),
      kernel_(kernel),
      variant_(variant),
      constants_(constants),
      textures_(textures),
      pushes_all_(code.takes_large_push_constants &&
                  context.physical().push_constant_bytes > image::small_push_constant_bytes),
      reads_argument_buffer_(code.reads_argument_buffer && !(pushes_all_ && code.fits_large_push_constants)),
      spirv_(with_modes(code.spirv, context.physical().modes)) {}

VkPipeline Program::pipeline_for(const backend::Launch& launch) {
  const Specialisation wanted = specialisation_for(launch);
  const AddressWindow* const window = context_.window;
  if (const Pipeline* const known = find(wanted, window)) return known->handle.get();
  const std::lock_guard lock(compiling_);
  if (const Pipeline* const known = find(wanted, window)) return known->handle.get();
  Owned<VkPipeline> compiled =
      compile_with_disk_cache(window != nullptr ? with_translation(spirv_, *window) : spirv_, wanted);
  const Pipeline& made = pipelines_.emplace_back(Pipeline{wanted, window, std::move(compiled), newest_});
  publish(newest_, &made);
  return made.handle.get();
}

image::VulkanPushConstants Program::push_constants_for(const backend::Launch& launch) const {
  image::VulkanPushConstants push{};
  push.context.launch = launch.context;
  std::ranges::copy(launch.groups, push.context.group_count);
  push.constants = constants_;
  std::copy_n(static_cast<const std::byte*>(launch.arguments),
              std::min<std::size_t>(kernel_.argument_bytes, sizeof push.first_arguments), push.first_arguments);
  return push;
}

std::span<const std::byte> Program::buffered_arguments_of(const backend::Launch& launch) const {
  return {static_cast<const std::byte*>(launch.arguments), reads_argument_buffer_ ? kernel_.argument_bytes : 0};
}

Program::Specialisation Program::specialisation_for(const backend::Launch& launch) const {
  const device_limits& limits = context_.physical().description.limits;
  const auto& [x, y, z] = launch.group_size;
  const std::uint32_t threads = x * y * z;
  const std::uint32_t dynamic_bytes = round_up(launch.context.dynamic_shared_bytes, shared_array_granule);
  const std::uint32_t subgroup_bytes =
      round_up(image::subgroup_array_bytes(variant_.shared_bytes_per_subgroup, threads, limits.subgroup_size),
               shared_array_granule);
  // The runtime has checked the sizes before rounding.
  if (const std::uint32_t total = variant_.shared_bytes + dynamic_bytes + subgroup_bytes;
      total > limits.max_shared_bytes)
    fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": with padding it needs ", total,
         " bytes of shared memory, and the limit on ", context_.name(), " is ", limits.max_shared_bytes);

  static_assert(std::tuple_size_v<Specialisation> == id_of(VulkanConstant::nvidia_estimates) + 1);
  return {threads,
          x,
          y,
          z,
          limits.subgroup_size,
          std::max(dynamic_bytes, shared_array_granule),
          std::max(subgroup_bytes, shared_array_granule),
          context_.physical().description.software ? 1U : 0U,
          context_.physical().lacks_texture_formats ? 1U : 0U,
          pushes_all_ ? 1U : 0U,
          context_.physical().has_nvidia_estimates ? 1U : 0U};
}

const Program::Pipeline* Program::find(const Specialisation& wanted, const AddressWindow* window) {
  const Pipeline* pipeline = published(newest_);
  while (pipeline != nullptr && (pipeline->specialisation != wanted || pipeline->window != window))
    pipeline = pipeline->next;
  return pipeline;
}

/// Each pipeline has a cache of its own, so that processes never need to merge their files.
Owned<VkPipeline> Program::compile_with_disk_cache(const Words& spirv, const Specialisation& values) const {
  const DriverSetup setup;
  const DiskCache disk;
  const DiskCache::Key key = {"vulkan pipeline", context_.physical().identity, bytes_of(values), bytes_of(spirv)};
  const std::string stored = disk.load(key).value_or("");
  auto info = make_struct<VkPipelineCacheCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO);
  info.initialDataSize = stored.size();
  info.pInitialData = stored.data();
  const Owned<VkPipelineCache> cache = context_.create(concat("load kernel ", kernel_.name),
                                                       &Api::vkCreatePipelineCache, &Api::vkDestroyPipelineCache, info);

  Owned<VkPipeline> pipeline = compile(spirv, values, cache.get());
  const std::string data = contents_of(context_, cache.get());
  if (data.size() > sizeof(VkPipelineCacheHeaderVersionOne) && data != stored) disk.store(key, data);
  return pipeline;
}

Owned<VkPipeline> Program::compile(const Words& spirv, const Specialisation& values, VkPipelineCache cache) const {
  const std::string action = concat("load kernel ", kernel_.name);
  auto source = make_struct<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  source.codeSize = bytes_of(spirv).size();
  source.pCode = spirv.data();
  const Owned<VkShaderModule> module =
      context_.create(action, &Api::vkCreateShaderModule, &Api::vkDestroyShaderModule, source);

  std::array<VkSpecializationMapEntry, std::tuple_size_v<Specialisation>> entries{};
  for (std::uint32_t id = 0; id < entries.size(); ++id)
    entries[id] = {id, id * std::uint32_t{sizeof values[id]}, sizeof values[id]};
  const VkSpecializationInfo specialisation{entries.size(), entries.data(), sizeof values, values.data()};

  auto stage = make_struct<VkPipelineShaderStageCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO);
  stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  stage.module = module.get();
  stage.pName = image::entry_symbol;
  stage.pSpecializationInfo = &specialisation;

  const PhysicalDevice& device = context_.physical();
  auto subgroups = make_struct<VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT>(
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT);
  subgroups.requiredSubgroupSize = values[id_of(VulkanConstant::subgroup_size)];
  if (device.requires_subgroup_size) extend(stage, subgroups);
  if (device.features->subgroup_control.computeFullSubgroups &&
      values[id_of(VulkanConstant::group_threads)] % subgroups.requiredSubgroupSize == 0)
    stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;

  auto info = make_struct<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.stage = stage;
  info.layout = textures_ != nullptr ? textures_->layout() : context_.layout();
  const DriverLog log;
  VkPipeline pipeline = VK_NULL_HANDLE;
  const VkResult result = context_.try_call(&Api::vkCreateComputePipelines, cache, 1, &info, nullptr, &pipeline);
  // Vulkan has no query for how much memory a thread may have, and NVIDIA's limit is low.
  constexpr std::uint32_t modest_private_bytes = 8 << 10;
  if (result == VK_ERROR_UNKNOWN && variant_.private_bytes > modest_private_bytes)
    fail(errc::unsupported, "cannot ", action, " on ", context_.name(),
         ": the driver refuses it, probably because each thread has ", variant_.private_bytes,
         " bytes of local variables; put large arrays in a buffer\n", log.text());
  context_.check(result, action, log.text());
  return {context_, &Api::vkDestroyPipeline, pipeline};
}

}  // namespace weft::runtime::vulkan
