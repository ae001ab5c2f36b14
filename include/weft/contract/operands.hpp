// The enumerations that kernels pass to builtins as constants, and that the compiler and the `check` device read.
#pragma once

#include <cstdint>

namespace weft {

/// The kind of memory that an address is in.
enum class space : std::uint8_t {
  generic,   ///< The address may be in any of the other spaces.
  global,    ///< The address is in a buffer.
  shared,    ///< The address is in memory from `shared` or `dynamic_shared`.
  constant,  ///< The address is in a buffer or constant table that nothing writes while the kernel runs.
  private_,  ///< The address is in a thread's own variables.
};

/// The threads for which an operation is atomic, or which a fence orders. A narrower scope may be faster.
/// `system` adds the host and other devices, where the device can synchronise with them while it runs.
enum class scope : std::uint8_t { subgroup, group, device, system };

namespace detail {

/// How a shuffle finds the source lane from its operand.
enum class shuffle_mode : std::uint8_t { index, up, down, butterfly };

/// The type of an inline-assembly operand.
enum class operand_kind : std::uint8_t { int8, int16, int32, int64, float32, float64, pointer };

}  // namespace detail
}  // namespace weft
