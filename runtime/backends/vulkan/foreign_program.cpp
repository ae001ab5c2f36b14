#include "runtime/backends/vulkan/foreign_program.hpp"

#include "runtime/backends/common/foreign_arguments.hpp"

namespace weft::runtime::vulkan {
namespace {

/// The number of push descriptors that every driver with the extension supports.
constexpr std::size_t max_bindings = 32;

Words words_of(std::string_view bytes) {
  Words words(bytes.size() / sizeof(std::uint32_t));
  bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(std::uint32_t));
  return words;
}

}  // namespace

ForeignProgram::ForeignProgram(const Context& context, Memory& memory, const image::Kernel& kernel,
                               const image::Variant& variant)
    : context_(context), memory_(memory), kernel_(kernel), code_(words_of(variant.code)), interface_(kernel, code_) {
  if (!context.physical().features->pushes_descriptors)
    fail(errc::unsupported, "cannot load foreign kernel ", kernel.name, ": ", context.name(),
         " lacks " VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
  push_descriptors_ = reinterpret_cast<PFN_vkCmdPushDescriptorSetKHR>(
      context.api().vkGetDeviceProcAddr(context.device(), "vkCmdPushDescriptorSetKHR"));
  match_parameters();
  create_layout();
}

void ForeignProgram::match_parameters() {
  for (std::size_t index = 0; index < kernel_.parameters.size(); ++index)
    (is_value(kernel_.parameters[index]) ? values_ : ranges_).push_back(index);
  const VkPhysicalDeviceLimits& limits = context_.physical().limits;
  const std::vector<ShaderInterface::Member>& members = interface_.push_constants;
  if (ranges_.size() < interface_.bindings)
    refuse_foreign(kernel_, "it binds ", interface_.bindings, " buffers, not ", ranges_.size());
  if (const std::size_t limit = std::min<std::size_t>(max_bindings, limits.maxPerStageDescriptorStorageBuffers);
      ranges_.size() > limit)
    refuse_foreign(kernel_, "it has ", ranges_.size(), " buffers, and the limit is ", limit);
  if (values_.size() != members.size())
    refuse_foreign(kernel_, "it has ", members.size(), " push constants, not ", values_.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::uint32_t bytes = kernel_.parameters[values_[i]].bytes;
    const std::uint64_t end = std::uint64_t{members[i].offset} + bytes;
    if ((members[i].bytes != 0 && members[i].bytes != bytes) || (i + 1 < members.size() && end > members[i + 1].offset))
      refuse_foreign(kernel_, "parameter ", values_[i] + 1, " has ", bytes,
                     " bytes, which is not the size of its push constant");
    if (end > limits.maxPushConstantsSize)
      refuse_foreign(kernel_, "its push constants are over the limit of ", limits.maxPushConstantsSize, " bytes");
    push_bytes_ = round_up(end, sizeof(std::uint32_t));
  }
}

void ForeignProgram::create_layout() {
  const std::string action = concat("load kernel ", kernel_.name);
  std::vector<VkDescriptorSetLayoutBinding> each(ranges_.size());
  for (std::uint32_t i = 0; i < each.size(); ++i)
    each[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
  auto set = make_struct<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
  set.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
  set.bindingCount = each.size();
  set.pBindings = each.data();
  bindings_ = context_.create(action, &Api::vkCreateDescriptorSetLayout, &Api::vkDestroyDescriptorSetLayout, set);

  VkDescriptorSetLayout bindings = bindings_.get();
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes_};
  auto layout = make_struct<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  layout.setLayoutCount = 1;
  layout.pSetLayouts = &bindings;
  layout.pushConstantRangeCount = push_bytes_ != 0 ? 1 : 0;
  layout.pPushConstantRanges = &range;
  layout_ = context_.create(action, &Api::vkCreatePipelineLayout, &Api::vkDestroyPipelineLayout, layout);
}

std::optional<Extent> ForeignProgram::fixed_group_size() const {
  if (interface_.group_size_ids != decltype(interface_.group_size_ids){}) return std::nullopt;
  return interface_.group_size;
}

void ForeignProgram::check(const backend::Launch& launch) const {
  const VkPhysicalDeviceLimits& limits = context_.physical().limits;
  require_one_dispatch(kernel_.name, launch.groups, std::to_array(limits.maxComputeWorkGroupCount));
  for (int axis = 0; axis < 3; ++axis)
    if (!interface_.group_size_ids[axis] && launch.group_size[axis] != interface_.group_size[axis])
      fail(errc::invalid_argument, "cannot launch foreign kernel ", kernel_.name, ": the group size is ",
           launch.group_size, ", but the shader fixes axis ", axis, " at ", interface_.group_size[axis]);
  for (const std::size_t index : ranges_) {
    const auto [start, bytes] = range_of(launch, kernel_.parameters[index]);
    if (bytes == 0) refuse_argument(kernel_, index, "is empty, and Vulkan binds no such buffer");
    if (bytes > limits.maxStorageBufferRange)
      refuse_argument(kernel_, index, "has ", bytes, " bytes, and a binding's limit is ", limits.maxStorageBufferRange);
    if (memory_.resolve(start).offset % limits.minStorageBufferOffsetAlignment != 0)
      refuse_argument(kernel_, index, "starts inside its buffer, and not at a multiple of ",
                      limits.minStorageBufferOffsetAlignment, " bytes");
  }
}

VkPipeline ForeignProgram::pipeline_for(const backend::Launch& launch) {
  check(launch);
  const std::lock_guard lock(compiling_);
  Owned<VkPipeline>& pipeline = pipelines_[launch.group_size];
  if (pipeline.get() == VK_NULL_HANDLE) pipeline = compile(launch.group_size);
  return pipeline.get();
}

Owned<VkPipeline> ForeignProgram::compile(const Extent& group_size) const {
  const std::string action = concat("load kernel ", kernel_.name);
  auto source = make_struct<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  source.codeSize = std::span(code_).size_bytes();
  source.pCode = code_.data();
  const Owned<VkShaderModule> module =
      context_.create(action, &Api::vkCreateShaderModule, &Api::vkDestroyShaderModule, source);

  std::vector<VkSpecializationMapEntry> entries;
  for (std::uint32_t axis = 0; axis < 3; ++axis)
    if (const auto id = interface_.group_size_ids[axis])
      entries.push_back({*id, axis * std::uint32_t{sizeof axis}, sizeof axis});
  const VkSpecializationInfo specialisation{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                            sizeof group_size, group_size.data()};

  auto info = make_struct<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                nullptr,
                0,
                VK_SHADER_STAGE_COMPUTE_BIT,
                module.get(),
                kernel_.name.c_str(),
                &specialisation};
  info.layout = layout_.get();
  const DriverLog log;
  VkPipeline pipeline = VK_NULL_HANDLE;
  const VkResult result =
      context_.try_call(&Api::vkCreateComputePipelines, VkPipelineCache{}, 1, &info, nullptr, &pipeline);
  context_.check(result, action, log.text());
  return {context_, &Api::vkDestroyPipeline, pipeline};
}

void ForeignProgram::dispatch(VkCommandBuffer commands, const backend::Launch& launch) const {
  std::array<VkDescriptorBufferInfo, max_bindings> buffers;
  std::vector writes(ranges_.size(), make_struct<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET));
  for (std::uint32_t i = 0; i < writes.size(); ++i) {
    const auto [start, bytes] = range_of(launch, kernel_.parameters[ranges_[i]]);
    const BufferOffset place = memory_.resolve(start);
    buffers[i] = {place.buffer, place.offset, bytes};
    writes[i].dstBinding = i;
    writes[i].descriptorCount = 1;
    writes[i].descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    writes[i].pBufferInfo = &buffers[i];
  }
  if (!writes.empty())
    push_descriptors_(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, writes.size(), writes.data());

  std::vector<std::byte> pushed(push_bytes_);
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const image::Parameter& parameter = kernel_.parameters[values_[i]];
    std::copy_n(argument_of(launch, parameter), parameter.bytes, &pushed[interface_.push_constants[i].offset]);
  }
  if (!pushed.empty())
    context_.api().vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes_,
                                      pushed.data());
  context_.api().vkCmdDispatch(commands, launch.groups[0], launch.groups[1], launch.groups[2]);
}

}  // namespace weft::runtime::vulkan
