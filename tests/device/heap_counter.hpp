// Counts allocations, by replacing the program's `operator new`.
#pragma once

#include <cstddef>

namespace weft_test {

/// Of all threads, the runtime's included, since the program started.
std::size_t heap_allocations();

}  // namespace weft_test
