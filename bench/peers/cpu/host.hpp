// What the peers that run on the processor share.
#pragma once

#include "peers/peer.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iterator>
#include <string_view>

namespace bench {

/// In the order that kernels.ispc numbers them.
inline constexpr std::string_view kernel_names[] = {"stream_copy", "stream_mul",    "stream_add", "stream_triad",
                                                    "stream_dot",  "transpose",     "stencil",    "nbody",
                                                    "mandelbrot",  "black_scholes", "sgemm",      "path_tracer"};

/// -1 for an unknown name.
inline int number_of(const PeerLaunch& launch) {
  const auto* const found = std::ranges::find(kernel_names, launch.kernel);
  return found == std::end(kernel_names) ? -1 : static_cast<int>(found - kernel_names);
}

#ifdef __x86_64__
/// AVX-512 is left out when Weft is told to do without it.
inline bool may_use_avx512() {
  const char* const limit = std::getenv("WEFT_CPU_ISA");
  return __builtin_cpu_supports("avx512bw") && (limit == nullptr || std::string_view(limit) == "x86-64-v4");
}
#endif

/// The first run wakes the threads.
template <class Run> double time_second_run(const Run& run) {
  run();
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace bench
