#pragma once

#include "runtime/backends/vulkan/memory.hpp"

namespace weft::runtime::vulkan {

std::unique_ptr<backend::Stream> make_stream(Context& context, Memory& memory, priority level);

}  // namespace weft::runtime::vulkan
