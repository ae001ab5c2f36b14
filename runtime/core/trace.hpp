// WEFT_TRACE: times each command on its device.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime {

/// Returns a stream that times each command and forwards it to `stream`, which must outlive it. Null if tracing is off.
std::unique_ptr<backend::Stream> tracer_for(const std::string& device, backend::Stream& stream);

}  // namespace weft::runtime
