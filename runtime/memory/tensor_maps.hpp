// Validates a tensor map before encoding it, since the driver's error does not say what is wrong.
#pragma once

#include "runtime/core/queue.hpp"

namespace weft::runtime {

void encode_tensor_map(Queue& queue, detail::abi::tensor tensor, void* map);

}  // namespace weft::runtime
