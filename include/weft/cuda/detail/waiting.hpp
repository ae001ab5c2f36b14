// How a thread waits for others without the block's barrier. Only NVIDIA's cards promise that those others run
// meanwhile.
#pragma once
#pragma GCC system_header

#include "../cuda_runtime.h"

#include <weft/kernel/reflection.hpp>

namespace weft::detail::cuda {

/// Returns once `is_done()`, which threads of `Scope` bring about. Where they cannot, the launch fails and does not
/// hang.
template <scope Scope, class Done> void wait_until(Done is_done) {
  if (on(target::cuda) || on(target::host)) {
    while (!is_done()) {
    }
  } else if (Scope != scope::group) {
    builtin::unavailable("it waits for threads outside its block, which works only on cuda");
  } else if (on(target::cpu) || on(target::check)) {
    // Each turn lets the block's other threads run, unless they are in the same vector or wait for a warp function.
    for (unsigned turns = 0; !is_done(); ++turns)
      if (turns == (on(target::check) ? 1U << 14 : 1U << 18))
        builtin::fail("a thread waits for others that cannot go on", nullptr);
  } else {
    builtin::barrier();
    if (!is_done())
      builtin::fail("on this device a thread can wait only for what others have done before the same call", nullptr);
  }
}

/// Whether a counter that wraps around has come to `goal`.
inline bool has_reached(unsigned counter, unsigned goal) { return int(counter - goal) >= 0; }

}  // namespace weft::detail::cuda
