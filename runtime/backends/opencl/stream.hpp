// An in-order command queue, and markers in it.
#pragma once

#include "runtime/backends/opencl/memory.hpp"

namespace weft::runtime::opencl {

std::unique_ptr<backend::Stream> make_stream(const Context& context, Memory& memory, priority level);

}  // namespace weft::runtime::opencl
