// A stream. All of a device's streams share its one queue, so their commands run in the order of the calls.
#pragma once

#include "runtime/backends/webgpu/context.hpp"

namespace weft::runtime::webgpu {

std::unique_ptr<backend::Stream> make_stream(Context& context);

}  // namespace weft::runtime::webgpu
