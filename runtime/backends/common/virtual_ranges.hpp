// How the back ends whose APIs have no addresses share the virtual ranges.
#pragma once

#include "contract/dispatch.hpp"

namespace weft::runtime {

/// Metal's ranges end at `first_virtual_address`, where OpenCL's start. WebGPU's go from here to
/// `first_object_address`.
inline constexpr std::uint64_t first_webgpu_address = std::uint64_t{0x60} << 56;

}  // namespace weft::runtime
