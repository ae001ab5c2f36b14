// The thread's `errno`, and the rest of its state.
#pragma once

#include "compiler/ir/thread_state.hpp"

namespace weft::devicelib {

[[gnu::const]] compiler::ThreadState* thread_state() asm("__errno_location");

/// EINVAL and ERANGE, which are the same on Linux and macOS.
constexpr int invalid_argument = 22, out_of_range = 34;

inline void set_errno(int value) { thread_state()->error_number = value; }

}  // namespace weft::devicelib
