// NVIDIA's GPUs, through the driver API.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::cuda {

backend::Devices discover();

}  // namespace weft::runtime::cuda
