// All the cores of the processor, as one device.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::cpu {

backend::Devices discover();

}  // namespace weft::runtime::cpu
