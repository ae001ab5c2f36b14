// Counts allocations, by replacing the program's `operator new`.
#pragma once

#include <cstddef>
#include <functional>

namespace weft_test {

/// Counts on all threads, the runtime's too. Counting is so slow that a driver's compiler would take minutes.
std::size_t heap_allocations_during(const std::function<void()>& work);

}  // namespace weft_test
