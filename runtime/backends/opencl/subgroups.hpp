// Whether a device's subgroups are the ones that Weft promises. OpenCL leaves their shape to the driver.
#pragma once

#include "runtime/backends/opencl/context.hpp"

namespace weft::runtime::opencl {

/// The device's fixed width, if a probe shows that subgroups are consecutive runs of that many threads
/// in x-fastest order; otherwise 1. Opens `context` only if the answer is not on disk.
std::uint32_t usable_subgroup_size(Context& context);

}  // namespace weft::runtime::opencl
