// What a target can express. Shared passes ask this, and never ask which target it is.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

enum class Calls : std::uint8_t {
  inlined,  ///< the target gets the portable module, in which `inline_calls` has left only calls of scalar functions
  native,   ///< the target supports any call, so it gets the source module, with the portable module's facts
};

enum class Pointers : std::uint8_t {
  generic,   ///< one kind of address reaches all memory
  physical,  ///< buffers have addresses, and each other object is reached by an offset
  bindings,  ///< each resource's buffer is an object too, and only a stored pointer needs an address
};

enum class TextureUnits : std::uint8_t {
  none,        ///< every texture is in software
  read_only,   ///< a texture that kernels may store to is in software
  read_write,  ///< the units sample, load and store
};

/// How good the instructions are that estimate 2^x, log2(x) and 1 / sqrt(x).
enum class Estimates : std::uint8_t {
  loose,      ///< only as good as Vulkan demands
  nvidia,     ///< those of NVIDIA's special-function unit, for which shorter formulas are known to be right
  by_device,  ///< either: the emitter answers a native call of `nvidia_estimates_query`
};

inline constexpr StringLiteral nvidia_estimates_query = "has_nvidia_estimates";

ArrayRef<StringLiteral> names_of(Estimates estimates);
ArrayRef<StringLiteral> names_of(Calls calls);
ArrayRef<StringLiteral> names_of(Pointers pointers);
ArrayRef<StringLiteral> names_of(TextureUnits units);

/// The defaults describe a device with which kernels need the least help. A pipeline may change the profile of one
/// version of a kernel.
struct Profile {
  Calls calls = Calls::inlined;
  Pointers pointers = Pointers::generic;
  bool shares_host_memory = false;     ///< any address of the host's works in a kernel
  Stage final_stage = Stage::machine;  ///< what the emitter takes
  unsigned widest_integer = 128;       ///< in bits; `legalise_integers` splits wider ones
  unsigned widest_atomic = 64;
  /// Buffers too are arrays of words or of vectors, and a store to one component may rewrite its whole vector.
  bool has_typed_buffers = false;
  unsigned subgroup_size = 0;          ///< 0 if only the launch knows
  bool has_any_subgroup_size = false;  ///< a kernel gets whichever size it fixes
  bool has_double = true, has_half = true;
  bool has_float_atomics = true;
  bool has_double_atomics = false;  ///< it matters only to `legalise_atomics`
  Estimates estimates = Estimates::loose;
  TextureUnits texture_units = TextureUnits::none;
  bool has_texture_handles = true;  ///< if not, `bind_textures` makes each texture a parameter of the kernel
  /// Whether the language's own <cmath> is accurate enough to call, except for the `avoided_math_functions`.
  bool has_math_library = false;
  std::vector<std::string> avoided_math_functions = {};
  /// The values of the `matrix_lanes` builtin that a kernel with tiles is compiled for, best first. A fallback version
  /// for 0 is always compiled last.
  std::vector<int> matrix_lanes = {};

  void fields(auto& visit) {
    visit("calls", calls);
    visit("pointers", pointers);
    visit("shares_host_memory", shares_host_memory);
    visit("final_stage", final_stage);
    visit("widest_integer", widest_integer);
    visit("widest_atomic", widest_atomic);
    visit("has_typed_buffers", has_typed_buffers);
    visit("subgroup_size", subgroup_size);
    visit("has_any_subgroup_size", has_any_subgroup_size);
    visit("has_double", has_double);
    visit("has_half", has_half);
    visit("has_float_atomics", has_float_atomics);
    visit("has_double_atomics", has_double_atomics);
    visit("estimates", estimates);
    visit("texture_units", texture_units);
    visit("has_texture_handles", has_texture_handles);
    visit("has_math_library", has_math_library);
    visit("avoided_math_functions", avoided_math_functions);
    visit("matrix_lanes", matrix_lanes);
  }
};

}  // namespace weft::compiler
