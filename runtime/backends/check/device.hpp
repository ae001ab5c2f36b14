// The `check` device, which runs kernels on the CPU and detects their bugs.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::check {

backend::Devices discover();
std::unique_ptr<backend::Device> configure(std::string_view settings);

}  // namespace weft::runtime::check
