// Checks what a tensor map is to describe, since a driver only says that something is wrong.
#pragma once

#include "runtime/core/queue.hpp"

namespace weft::runtime {

void encode_tensor_map(Queue& queue, detail::abi::tensor tensor, void* map);

}  // namespace weft::runtime
