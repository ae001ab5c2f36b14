// The `metal` devices: a Mac's GPUs.
#pragma once

#include "runtime/backend.hpp"

namespace weft::runtime::metal {

backend::Devices discover();

}  // namespace weft::runtime::metal
