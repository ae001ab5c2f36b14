// Switching between stacks on one thread, without the system call that swapcontext makes.
#pragma once

#include <cstddef>

namespace weft::runtime::cpu {

/// The stack pointer of suspended code, with its registers saved above it.
using Context = void*;

/// Suspends the caller into `*save`, and resumes `next`.
extern "C" [[gnu::visibility("hidden")]] void weft_switch_context(Context* save, Context next);

/// A context that will call `start(argument)`, which must not return. `stack_top` is aligned to 16.
Context make_context(std::byte* stack_top, void (*start)(void*), void* argument);

}  // namespace weft::runtime::cpu
