// The processor as a device that looks for kernels' mistakes.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::check {

backend::Devices discover();
std::unique_ptr<backend::Device> configure(std::string_view settings);

}  // namespace weft::runtime::check
