// The kinds of device, and what a device may or may not have.
#pragma once

#include <cstdint>

namespace weft {

/// Calls `X(name)` for each target. Compiled programs hold the targets' numbers, so a new target goes last.
#define WEFT_TARGETS_BY_NUMBER(X) X(host) X(cpu) X(cuda) X(rocm) X(metal) X(vulkan) X(opencl) X(check) X(webgpu)

/// A kind of device that code runs on. `host` stands for an ordinary call outside any kernel.
enum class target : std::uint8_t {
#define WEFT_ENUMERATOR(name) name,
  WEFT_TARGETS_BY_NUMBER(WEFT_ENUMERATOR)
#undef WEFT_ENUMERATOR
};

namespace detail {

inline constexpr const char* target_names[] = {
#define WEFT_NAME(name) #name,
    WEFT_TARGETS_BY_NUMBER(WEFT_NAME)
#undef WEFT_NAME
};

}  // namespace detail

/// A capability that only some devices have. `device::has` tests for one.
enum class feature : std::uint8_t {
  fp64,                   ///< The device has `double` in hardware. Without it, `double` runs in software.
  fp16,                   ///< The device has 16-bit floating-point arithmetic.
  int64_atomics,          ///< The device has atomic operations on 64-bit integers.
  float_atomics,          ///< The device adds to a `float` atomically in one instruction.
  stored_pointers,        ///< A kernel can follow a pointer that it loaded from a buffer.
  narrow_storage,         ///< The device has 8- and 16-bit accesses to buffers.
  exact_fma,              ///< The device has a multiply-add instruction that rounds once.
  exact_division,         ///< The device has instructions for a correctly rounded `float` quotient and square root.
  half_tiles,             ///< The device has matrix instructions for tiles of `half`.
  bfloat16_tiles,         ///< The device has matrix instructions for tiles of `bfloat16`.
  tf32_tiles,             ///< The device has matrix instructions for tiles of `tf32`.
  int8_tiles,             ///< The device has matrix instructions for tiles of `std::int8_t`.
  unified_memory,         ///< The device supports `unified_buffer`.
  exact_double_division,  ///< The device has instructions for a correctly rounded `double` quotient and square root.
  shared_int64_atomics,   ///< Atomic operations on 64-bit integers take one instruction in shared memory too.
  texture_units,          ///< The device samples textures in hardware. Without it, textures work in software.
  clock,                  ///< A kernel can call `device_clock`.
  double_atomics,         ///< The device adds to a `double` atomically in one instruction.
};

/// Returns the name of a target, such as "cuda".
constexpr const char* to_string(target kind) { return detail::target_names[static_cast<int>(kind)]; }

/// Returns the name of a feature, such as "fp64".
constexpr const char* to_string(feature kind) {
  constexpr const char* names[] = {"fp64",
                                   "fp16",
                                   "int64_atomics",
                                   "float_atomics",
                                   "stored_pointers",
                                   "narrow_storage",
                                   "exact_fma",
                                   "exact_division",
                                   "half_tiles",
                                   "bfloat16_tiles",
                                   "tf32_tiles",
                                   "int8_tiles",
                                   "unified_memory",
                                   "exact_double_division",
                                   "shared_int64_atomics",
                                   "texture_units",
                                   "clock",
                                   "double_atomics"};
  return names[static_cast<int>(kind)];
}

namespace detail {

inline constexpr int target_count = sizeof target_names / sizeof *target_names;
inline constexpr int feature_count = static_cast<int>(feature::double_atomics) + 1;

constexpr std::uint64_t feature_bit(feature kind) { return std::uint64_t{1} << static_cast<int>(kind); }

inline constexpr std::uint64_t tile_features = feature_bit(feature::half_tiles) | feature_bit(feature::bfloat16_tiles) |
                                               feature_bit(feature::tf32_tiles) | feature_bit(feature::int8_tiles);

}  // namespace detail
}  // namespace weft
