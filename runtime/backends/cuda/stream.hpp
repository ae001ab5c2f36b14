// CUDA's streams and events.
#pragma once

#include "runtime/backends/cuda/context.hpp"

namespace weft::runtime::cuda {

std::unique_ptr<backend::Stream> make_stream(const Context& context);

}  // namespace weft::runtime::cuda
