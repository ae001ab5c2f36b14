// The devices of every OpenCL platform.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::opencl {

struct Api;

backend::Devices discover();

/// With the driver behind `api`, some of whose functions a test may have replaced.
backend::Devices discover_through(const Api& api);

}  // namespace weft::runtime::opencl
