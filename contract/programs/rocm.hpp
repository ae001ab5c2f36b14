// AMD's chips, and how the runtime calls a `rocm` variant, whose code is an ELF code object.
#pragma once

#include "contract/dispatch.hpp"

#include <cstdint>
#include <string_view>

namespace weft::image {

/// The kernel's second argument, after the block. It stands in for HIP's hidden arguments, which
/// describe one dispatch and not the whole launch.
struct RocmContext {
  DispatchContext dispatch;
  std::uint32_t group_size[3];
  /// Not 0 if the kernel may reach fine-grained memory, where some chips silently drop most atomic instructions.
  std::uint32_t has_fine_grained_memory = 0;
};

struct RocmChip {
  std::string_view name;
  std::string_view family;  ///< the generic target whose code it also runs, if there is one
};

inline constexpr RocmChip rocm_chips[] = {
    {"gfx900", "gfx9-generic"},
    {"gfx902", "gfx9-generic"},
    {"gfx906", "gfx9-generic"},
    {"gfx908", ""},
    {"gfx90a", ""},
    {"gfx90c", "gfx9-generic"},
    {"gfx942", "gfx9-4-generic"},
    {"gfx950", "gfx9-4-generic"},
    {"gfx1010", "gfx10-1-generic"},
    {"gfx1011", "gfx10-1-generic"},
    {"gfx1012", "gfx10-1-generic"},
    {"gfx1013", "gfx10-1-generic"},
    {"gfx1030", "gfx10-3-generic"},
    {"gfx1031", "gfx10-3-generic"},
    {"gfx1032", "gfx10-3-generic"},
    {"gfx1033", "gfx10-3-generic"},
    {"gfx1034", "gfx10-3-generic"},
    {"gfx1035", "gfx10-3-generic"},
    {"gfx1036", "gfx10-3-generic"},
    {"gfx1100", "gfx11-generic"},
    {"gfx1101", "gfx11-generic"},
    {"gfx1102", "gfx11-generic"},
    {"gfx1103", "gfx11-generic"},
    {"gfx1150", "gfx11-generic"},
    {"gfx1151", "gfx11-generic"},
    {"gfx1152", "gfx11-generic"},
    {"gfx1153", "gfx11-generic"},
    {"gfx1200", "gfx12-generic"},
    {"gfx1201", "gfx12-generic"},
};

/// The number in a chip's name, whose last digit is hexadecimal: 942 for gfx942, and 910 for gfx90a.
constexpr std::uint32_t rocm_version(std::string_view chip) {
  std::uint32_t version = 0;
  for (const char digit : chip.substr(chip.starts_with("gfx") ? 3 : chip.size()))
    version = version * 10 + (digit >= 'a' ? digit - 'a' + 10 : digit - '0');
  return version;
}

/// Returns a chip's wavefront size. RDNA supports 32 and 64, and Weft builds for 32, as HIP's compiler does.
constexpr std::uint32_t rocm_subgroup_size(std::uint32_t version) { return version < 1000 ? 64 : 32; }

}  // namespace weft::image
