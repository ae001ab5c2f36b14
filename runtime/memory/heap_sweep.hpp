// The host's reading and cleaning of a heap. No kernel may allocate or free meanwhile.
#pragma once

#include "runtime/core/queue.hpp"

namespace weft::runtime {

/// Frees the blocks of the launches that have marked themselves as failed, and clears those marks.
void sweep_heap(Queue& queue, Address heap);

/// Returns the size of all the heap's blocks, including their headers.
std::uint64_t allocated_heap_bytes(Queue& queue, Address heap);

}  // namespace weft::runtime
