// AMD's GPUs, through HIP.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::rocm {

backend::Devices discover();

}  // namespace weft::runtime::rocm
