// The `metal` devices: a Mac's GPUs.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::metal {

backend::Devices discover();

}  // namespace weft::runtime::metal
