// The OpenCL loader passes over a driver that does not load, without a word.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::opencl {

/// Adds the dynamic loader's reason for each such driver to those left out.
void explain_unloaded_drivers(backend::Devices& devices);

}  // namespace weft::runtime::opencl
