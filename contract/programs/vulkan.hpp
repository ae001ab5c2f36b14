// The code of a `vulkan` variant, and how the runtime calls it.
#pragma once

#include "contract/archive.hpp"
#include "contract/dispatch.hpp"

#include <cstddef>

namespace weft::image {

/// A SPIR-V 1.5 compute shader. It has no descriptors, except those of `VulkanTextureBinding` if it needs
/// `texture_units`.
///
/// Every one may use 64-bit integers, buffer device addresses, the Vulkan memory model (without device
/// scope), and the basic, shuffle and ballot subgroup operations; `Variant::features` has the rest.
/// Its workgroup is one-dimensional, so that subgroups are consecutive threads on every driver. It
/// has no float-control or reconvergence modes: the runtime adds those that the device has.
struct VulkanProgram {
  std::string spirv;
  std::string constants;  ///< for the runtime to put in device memory, aligned as a buffer is
  bool reads_argument_buffer = false;

  void fields(auto& visit) {
    visit(1, "spirv", spirv);
    visit(2, "constants", constants);
    visit(3, "reads_argument_buffer", reads_argument_buffer);
  }
};

/// The ids of a shader's 32-bit specialisation constants. A shader may lack those that it does not use.
enum class VulkanConstant : std::uint32_t {
  group_threads,  ///< the product of the next three
  group_size_x,
  group_size_y,
  group_size_z,
  subgroup_size,
  dynamic_shared_bytes,  ///< rounded up to a multiple of 16, and at least 16
  subgroup_array_bytes,  ///< rounded up to a multiple of 16, and at least 16
  software_driver,       ///< 1 if the driver runs a subgroup as a CPU vector, as lavapipe does; else 0
  software_textures,     ///< 1 if the device lacks a format of texture, and so keeps some in software; else 0
};

/// The bindings of descriptor set 0. Each is an array, in which a texture's native handle is an index.
enum class VulkanTextureBinding : std::uint32_t {
  sampled,  ///< combined image samplers
  storage,  ///< storage images, whose format is of unsigned integers as large as a texel, and at most of 32 bits each
};

/// A shader's push constants, which fit the 128 bytes that every device has.
struct VulkanPushConstants {
  DispatchContext context;
  std::uint64_t constants;        ///< device address of `VulkanProgram::constants`
  std::uint64_t argument_buffer;  ///< device address of the whole argument block, aligned as it requires
  std::byte first_arguments[56];  ///< as much of the block as fits
};
static_assert(sizeof(VulkanPushConstants) == 128);

}  // namespace weft::image
