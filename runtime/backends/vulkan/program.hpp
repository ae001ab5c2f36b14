// A kernel's shader, and a pipeline for each group size and shared memory size that it has been launched with.
#pragma once

#include "contract/programs/vulkan.hpp"
#include "runtime/backends/vulkan/descriptors.hpp"

namespace weft::runtime::vulkan {

class Program final : public backend::Program {
 public:
  /// `constants` is the device address of the constant tables of `code`. `textures` is null unless the variant needs
  /// the texture units.
  Program(const Context& context, const image::Kernel& kernel, const image::Variant& variant,
          const image::VulkanProgram& code, Address constants, const Descriptors* textures = nullptr);

  const Descriptors* textures() const { return textures_; }

  std::uint32_t max_group_threads() const override { return context_.physical().description.limits.max_group_threads; }

  void prepare(const backend::Launch& launch) override { pipeline_for(launch); }
  /// Returns the launch's pipeline. Compiles it on first use, and is lock-free afterwards.
  VkPipeline pipeline_for(const backend::Launch& launch);
  /// Returns the launch's push constants. The caller fills in `argument_buffer` and `first_group`.
  image::VulkanPushConstants push_constants_for(const backend::Launch& launch) const;
  std::uint32_t push_constant_bytes() const {
    return pushes_all_ ? sizeof(image::VulkanPushConstants) : image::small_push_constant_bytes;
  }
  /// Returns the bytes that the launch must put in the argument buffer. May be empty.
  std::span<const std::byte> buffered_arguments_of(const backend::Launch& launch) const;

 private:
  /// Values in the order of `image::VulkanConstant`.
  using Specialisation = std::array<std::uint32_t, 11>;

  struct Pipeline {
    Specialisation specialisation;
    const AddressWindow* window;
    Owned<VkPipeline> handle;
    const Pipeline* next;
  };

  Specialisation specialisation_for(const backend::Launch& launch) const;
  const Pipeline* find(const Specialisation& wanted, const AddressWindow* window);
  Owned<VkPipeline> compile_with_disk_cache(const Words& spirv, const Specialisation& values) const;
  Owned<VkPipeline> compile(const Words& spirv, const Specialisation& values, VkPipelineCache cache) const;

  const Context& context_;
  const image::Kernel& kernel_;
  const image::Variant& variant_;
  const Address constants_;
  const Descriptors* const textures_;
  const bool pushes_all_, reads_argument_buffer_;
  const std::vector<std::uint32_t> spirv_;

  std::mutex compiling_;
  std::deque<Pipeline> pipelines_;
  const Pipeline* newest_ = nullptr;  ///< the head of the list of pipelines; read with `published`
};

}  // namespace weft::runtime::vulkan
