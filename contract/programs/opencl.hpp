// The code of an `opencl` variant, and how the runtime calls it.
#pragma once

#include "contract/archive.hpp"
#include "contract/dispatch.hpp"

namespace weft::image {

/// The ids of the 32-bit specialisation constants in an `OpenClProgram`'s SPIR-V. Each stands for one of the source's
/// macros.
enum class OpenClSetting : std::uint8_t { subgroup_size, fast_fma, lockstep };

/// A kernel in OpenCL C 1.2 and in SPIR-V, launched on a three-dimensional range.
///
/// The runtime defines WEFT_SUBGROUP_SIZE. Above 1, the source calls `sub_group_shuffle` (or
/// `intel_sub_group_shuffle`, if only that extension is there), `sub_group_reduce_add` and
/// `get_sub_group_local_id`, and asks for that size if cl_intel_required_subgroup_size is there. What a lane adds
/// is its own bit or nothing.
/// The runtime also defines WEFT_FAST_FMA, as 1 if `fma` is one instruction and otherwise as 0;
/// and WEFT_LOCKSTEP for PoCL on a processor.
struct OpenClProgram {
  struct Parameter {
    enum class Kind : std::uint8_t {
      arguments,        ///< the argument block by value, padded to a multiple of 8 bytes
      argument_buffer,  ///< a buffer that starts with the argument block
      context,          ///< a `DispatchContext` by value
      // The whole buffer in whose virtual range an address lies, or null if there is none:
      slot,             ///< the address at `offset` in the argument block
      failure,          ///< `LaunchContext::failure`
      output,           ///< `LaunchContext::output`
      constants,        ///< a buffer that starts with `constants`
      dynamic_shared,   ///< local memory: the launch's dynamic bytes, and at least 16
      subgroup_arrays,  ///< local memory: `subgroup_array_bytes`
      // For the `abi::texture_handle` at `offset` in the argument block. If that is no texture of this shape in the
      // texture units, any one will do:
      image,   ///< its `image2d_t`
      layers,  ///< its `image2d_array_t`
      volume,  ///< its `image3d_t`
      sampler,
      ranges,  ///< the table of ranges; the kernel may reach any of their buffers through shared virtual memory
    };

    Kind kind = Kind::arguments;
    std::uint32_t offset = 0;

    void fields(auto& visit) {
      visit(1, "kind", kind);
      visit(2, "offset", offset);
    }
  };

  std::string source;
  std::string constants;
  std::vector<Parameter> parameters = {};  ///< of the kernel `entry_symbol`, in order
  /// The same kernel for a driver with 64-bit addresses, or empty. It is SPIR-V 1.2, unless it has subgroup operations.
  std::string spirv = {};
  /// If so, the SPIR-V is of version 1.3, needs cl_khr_subgroup_shuffle and cl_khr_subgroup_ballot, and asks for no
  /// particular subgroup size.
  bool has_subgroup_operations = false;
  std::vector<OpenClSetting> settings = {};  ///< the specialisation constants that the SPIR-V declares

  void fields(auto& visit) {
    visit(1, "source", source);
    visit(2, "constants", constants);
    visit(3, "parameters", parameters);
    visit(ignorable(4), "spirv", spirv);
    visit(ignorable(5), "has_subgroup_operations", has_subgroup_operations);
    visit(ignorable(6), "settings", settings);
  }
};

/// The architecture of a variant that is only for PoCL on a processor.
inline constexpr std::string_view opencl_lockstep_architecture = "opencl1.2-lockstep";
/// The architecture of a variant for every device except PoCL on a processor.
inline constexpr std::string_view opencl_independent_architecture = "opencl1.2-independent";

}  // namespace weft::image
