// GPUs of any maker, through Vulkan 1.2 or later.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::vulkan {

backend::Devices discover();

}  // namespace weft::runtime::vulkan
