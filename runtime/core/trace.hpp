// WEFT_TRACE: times each command on its device.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime {

/// Passes commands on to `stream`, which outlives it. Null if no trace is wanted.
std::unique_ptr<backend::Stream> tracer_for(const std::string& device, backend::Stream& stream);

}  // namespace weft::runtime
