// The C library's state, of which each of a kernel's threads has its own. Device code includes this too.
#pragma once

#include <cstdint>

namespace weft::compiler {

/// What `errno`'s address points to. It starts as zeros.
struct ThreadState {
  int error_number;
  std::uint64_t random_position;  ///< 0 until the thread has called `rand`
};

}  // namespace weft::compiler
