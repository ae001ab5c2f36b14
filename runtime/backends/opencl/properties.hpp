// What a driver says of a device.
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/backends/opencl/api.hpp"

namespace weft::runtime::opencl {

struct Properties {
  bool has(feature wanted) const { return (description.features & detail::feature_bit(wanted)) != 0; }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  /// The subgroup size in it is 1 until a probe finds a usable larger one.
  backend::Description description;
  /// Why Weft cannot use the device; empty if it can.
  std::string defect;
  /// Changes whenever the driver's binaries might, for keys of the disk cache.
  std::string identity;
  /// Lower for a device that is likely to be faster.
  int rank = 0;

  std::uint64_t max_buffer_bytes = 0;
  std::size_t max_parameter_bytes = 0;
  std::uint32_t address_bits = 0;
  bool nvidia = false;
  bool has_priorities = false;
  /// True if the driver runs a group's threads in loops between barriers. Its subgroups then have one thread.
  bool lockstep = false;

  /// Whether the driver is given a kernel's SPIR-V, and whether it is even for a kernel with subgroup operations.
  bool takes_spirv = false, takes_spirv_subgroups = false;

  std::array<detail::abi::texture_size, 3> max_image_sizes = {};  ///< by shape
  std::uint32_t max_samplers = 0;                                 ///< in one kernel

  /// The width that every kernel's subgroups can be given, on a device that has shuffles; otherwise 1.
  std::uint32_t fixed_subgroup_size = 1;
  /// If so, a kernel must ask for that width, which only its source does.
  bool has_several_subgroup_sizes = false;
  bool has_ptx_subgroups;  ///< it has no extension for subgroups, but takes NVIDIA's instructions as inline assembly
  /// The options that bring subgroup functions into the language.
  std::string subgroup_language;
};

Properties query_properties(const Api& api, cl_platform_id platform, cl_device_id device);

}  // namespace weft::runtime::opencl
