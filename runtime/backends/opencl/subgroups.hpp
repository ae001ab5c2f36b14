// Checks whether a device's subgroups have the layout that Weft promises. OpenCL leaves the layout to the driver.
#pragma once

#include "runtime/backends/opencl/context.hpp"

namespace weft::runtime::opencl {

/// Returns the device's fixed subgroup size if a probe shows that subgroups are consecutive runs of that many threads,
/// with x varying fastest; otherwise 1. Opens `context` only if the answer is not in the disk cache.
std::uint32_t usable_subgroup_size(Context& context);

}  // namespace weft::runtime::opencl
