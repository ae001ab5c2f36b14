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
  /// With `large_push_constants` it reads more of its arguments from those, and may then need no argument buffer.
  bool takes_large_push_constants = false, fits_large_push_constants = false;

  void fields(auto& visit) {
    visit(1, "spirv", spirv);
    visit(2, "constants", constants);
    visit(3, "reads_argument_buffer", reads_argument_buffer);
    visit(4, "takes_large_push_constants", takes_large_push_constants);
    visit(5, "fits_large_push_constants", fits_large_push_constants);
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
  large_push_constants,  ///< 1 if the device takes all of `VulkanPushConstants`; else 0
  nvidia_estimates,      ///< 1 if Exp2 and InverseSqrt are those of NVIDIA's special-function unit; else 0
};

/// The bindings of descriptor set 0. Each is an array, in which a texture's native handle is an index.
enum class VulkanTextureBinding : std::uint32_t {
  sampled,  ///< combined image samplers
  storage,  ///< storage images, whose format is of unsigned integers as large as a texel, and at most of 32 bits each
};

/// The bytes of push constants that every device has. Most have twice as many.
inline constexpr std::uint32_t small_push_constant_bytes = 128;

/// A shader's push constants.
struct VulkanPushConstants {
  DispatchContext context;
  std::uint64_t constants;         ///< device address of `VulkanProgram::constants`
  std::uint64_t argument_buffer;   ///< device address of the whole argument block, aligned as it requires
  std::byte first_arguments[184];  ///< as much of the block as fits
};
static_assert(sizeof(VulkanPushConstants) == 2 * small_push_constant_bytes);

}  // namespace weft::image
