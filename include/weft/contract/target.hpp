// The kinds of device, and what a device may or may not have.
#pragma once

#include <cstdint>

namespace weft {

/// Calls `X(name)` for each target. Compiled programs hold their numbers, so a new one goes last.
#define WEFT_TARGETS_BY_NUMBER(X) X(host) X(cpu) X(cuda) X(rocm) X(metal) X(vulkan) X(opencl) X(check)

/// Where code runs. `host` is an ordinary call, outside any kernel.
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

/// Something that not every device has.
enum class feature : std::uint8_t {
  fp64,             ///< `double` arithmetic
  fp16,             ///< 16-bit floating-point arithmetic
  int64_atomics,    ///< atomic operations on 64-bit integers
  float_atomics,    ///< atomic addition of `float` in one instruction
  stored_pointers,  ///< following a pointer that was loaded from a buffer
  narrow_storage,   ///< 8- and 16-bit accesses to buffers
  exact_fma,        ///< a multiply-add instruction that rounds once
  exact_division,   ///< instructions for a correctly rounded `float` quotient and square root
  half_tiles,       ///< matrix instructions for tiles of `half`
  bfloat16_tiles,
  tf32_tiles,
  int8_tiles,
  unified_memory,         ///< `unified_buffer`
  exact_double_division,  ///< as `exact_division`, for `double`
  shared_int64_atomics,   ///< `int64_atomics` take one instruction in shared memory too
};

constexpr const char* to_string(target kind) { return detail::target_names[static_cast<int>(kind)]; }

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
                                   "shared_int64_atomics"};
  return names[static_cast<int>(kind)];
}

namespace detail {

inline constexpr int target_count = sizeof target_names / sizeof *target_names;
inline constexpr int feature_count = static_cast<int>(feature::shared_int64_atomics) + 1;

constexpr std::uint64_t feature_bit(feature kind) { return std::uint64_t{1} << static_cast<int>(kind); }

inline constexpr std::uint64_t tile_features = feature_bit(feature::half_tiles) | feature_bit(feature::bfloat16_tiles) |
                                               feature_bit(feature::tf32_tiles) | feature_bit(feature::int8_tiles);

}  // namespace detail
}  // namespace weft
