// Explains the drivers that fail to load, which the OpenCL loader skips silently.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::opencl {

/// Adds each installed driver that does not load to the devices left out, with the dynamic loader's reason.
void explain_unloaded_drivers(backend::Devices& devices);

}  // namespace weft::runtime::opencl
