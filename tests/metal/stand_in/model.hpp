// The Macs that the stand-in can play. METAL_STAND_IN_GPUS lists them, and METAL_STAND_IN_MACOS gives the system.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace stand_in {

struct Model {
  const char* key;
  const char* name;
  long apple_family;  ///< 0 for the GPUs of others
  bool has_metal3, is_unified;
  std::uint32_t simd_width;
  std::size_t group_memory_bytes, constant_alignment;
};

inline constexpr Model models[] = {
    {"apple", "Stand-in for an Apple GPU", 1007, true, true, 32, 32 << 10, 4},
    {"amd", "Stand-in for a discrete GPU", 0, true, false, 64, 64 << 10, 256},
    {"intel", "Stand-in for an integrated GPU", 0, true, true, 16, 64 << 10, 256},
    {"virtual", "Stand-in for the Apple Paravirtual device", 1005, false, true, 32, 32 << 10, 4},
    {"old", "Stand-in for a GPU without Metal 3", 0, false, false, 32, 32 << 10, 256},
};

inline constexpr std::size_t memory_bytes = std::size_t{2} << 30, max_buffer_bytes = std::size_t{1} << 30;
inline constexpr std::size_t max_group_threads = 1024;

inline long system_version() {
  const char* const major = std::getenv("METAL_STAND_IN_MACOS");
  return major != nullptr ? std::strtol(major, nullptr, 10) : 15;
}

}  // namespace stand_in
