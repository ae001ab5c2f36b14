// The devices of every OpenCL platform.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::opencl {

struct Api;

backend::Devices discover();

/// Discovers devices through `api`, in which a test may have replaced some functions.
backend::Devices discover_through(const Api& api);

}  // namespace weft::runtime::opencl
