// The code of a `webgpu` variant, and how the runtime calls it.
#pragma once

#include "contract/archive.hpp"
#include "contract/dispatch.hpp"

#include <array>

namespace weft::image {

/// A kernel in WGSL, without its bindings. Two bindings may not overlap if one is written, and a device has few. So
/// the source reaches buffers only through functions, which `complete_wgsl` defines once a launch's buffers are known.
struct WebGpuProgram {
  /// The functions of a slot. They take an offset in bytes, and move one, two or four words. From `atomic_load` on,
  /// they need a binding of atomic words.
  enum class Access : std::uint8_t {
    load,
    load2,
    load4,
    store,
    store2,
    store4,
    atomic_load,
    atomic_store,
    exchange,
    compare_exchange,
    add,
    subtract,
    bit_and,
    bit_or,
    bit_xor,
    min,
    max,
    signed_min,
    signed_max,
  };

  /// A buffer that the kernel reaches. Its functions are given the low 32 bits of an address.
  struct Slot {
    enum class Kind : std::uint8_t {
      argument,   ///< the buffer of the address at `offset` in the argument block, which may name none
      failure,    ///< that of `LaunchContext::failure`
      output,     ///< that of `LaunchContext::output`
      constants,  ///< a buffer with `constants`, whose addresses start at 0
      any,        ///< all of the device's memory, for stored pointers; its functions take the high 32 bits first
    };

    Kind kind = Kind::argument;
    std::uint32_t offset = 0;
    std::uint32_t accesses = 0;  ///< a bit for each `Access` that the source calls
    /// Whether the kernel uses it for the other slots' buffers too, if those are in the same virtual range.
    bool takes_whole_range = false;

    bool has(Access access) const { return (accesses >> static_cast<unsigned>(access) & 1) != 0; }
    bool is_written() const;

    void fields(auto& visit) {
      visit(1, "kind", kind);
      visit(2, "offset", offset);
      visit(3, "accesses", accesses);
      visit(4, "takes_whole_range", takes_whole_range);
    }
  };

  std::string source;
  std::string constants;
  std::vector<Slot> slots = {};
  bool has_subgroup_operations = false;

  void fields(auto& visit) {
    visit(1, "source", source);
    visit(2, "constants", constants);
    visit(3, "slots", slots);
    visit(4, "has_subgroup_operations", has_subgroup_operations);
  }
};

/// The name of a slot's function in the source, such as `load4_2`.
std::string accessor_name(WebGpuProgram::Access access, std::size_t slot);

/// The uniform buffer of a dispatch, at binding 0 of group 0. It starts with a `DispatchContext`. Offsets are in bytes.
namespace webgpu_inputs {

/// With `WgslSettings::is_folded`, the number of groups in each row of the dispatch.
inline constexpr std::uint32_t row_groups = sizeof(DispatchContext);
/// A word for each slot. Added to the low 32 bits of an address, it gives the offset in the slot's binding, and so it
/// must be a multiple of 16.
inline constexpr std::uint32_t biases = 64;
static_assert(row_groups + 4 <= biases);

/// The argument block.
constexpr std::uint32_t arguments(std::size_t slots) {
  return biases + (static_cast<std::uint32_t>(slots) + 3) / 4 * 16;
}

/// With a slot of kind `any`, 16 bytes for each virtual range: the number of its storage binding, and its bias.
constexpr std::uint32_t ranges(std::size_t slots, std::uint32_t argument_bytes) {
  return arguments(slots) + (argument_bytes + 15) / 16 * 16;
}

}  // namespace webgpu_inputs

/// What a launch decides about its shader. Each value needs a pipeline of its own.
struct WgslSettings {
  /// The workgroup is one-dimensional, with the product of these as its size.
  std::array<std::uint32_t, 3> group_size = {1, 1, 1};
  /// Whether the grid is one row, too long for a dispatch, whose groups are dispatched as several rows.
  bool is_folded = false;
  std::uint32_t dynamic_shared_bytes = 0;
  std::uint32_t subgroup_array_bytes = 0;
  std::uint32_t subgroup_size = 1;  ///< 1 does without the `subgroups` extension
  bool has_nvidia_estimates = false;
  /// Whether the source must say `enable subgroups`, as the standard demands. naga refuses it.
  bool declares_extensions = true;
  /// Whether barriers must be in control flow that the standard's analysis finds uniform. That can take more barriers,
  /// and naga does not ask for it.
  bool proves_uniformity = true;

  /// Storage binding `n` is binding `n + 1` of group 0. Its size is a multiple of 16.
  std::uint32_t binding_count = 0;
  /// Each slot's storage binding, which is ignored for `any`. Slots whose buffers overlap must have the same one.
  std::vector<std::uint32_t> slot_bindings = {};
  /// A bit for each of the first bindings that is `read`, which is faster. No atomic access may reach those.
  std::uint64_t read_only_bindings = 0;
  std::uint32_t range_count = 0;  ///< the length of `webgpu_inputs::ranges`

  bool is_read_only(std::size_t binding) const { return binding < 64 && (read_only_bindings >> binding & 1) != 0; }

  friend auto operator<=>(const WgslSettings&, const WgslSettings&) = default;
};

/// The size of the uniform buffer, a multiple of 16.
constexpr std::uint32_t webgpu_input_bytes(std::size_t slots, std::uint32_t argument_bytes, std::uint32_t range_count) {
  return webgpu_inputs::ranges(slots, argument_bytes) + range_count * 16;
}

/// Settings that give each slot a binding of its own, to show or check a program without a launch.
WgslSettings typical_wgsl_settings(const WebGpuProgram& program);

/// Returns a whole shader, whose entry point is `entry_symbol`.
std::string complete_wgsl(const WebGpuProgram& program, std::uint32_t argument_bytes, const WgslSettings& settings);

}  // namespace weft::image
