// What a peer provides: another compiler's build of the same algorithms, as a library that
// bench_kernels loads if it is there. No standard-library type crosses, as the compilers differ.
#pragma once

#include <cstdint>

namespace bench {

struct PeerLaunch {
  const char* kernel;  ///< its name in algorithms/
  int device;          ///< the ordinal among the devices of its target
  std::uint32_t groups[3];
  std::uint32_t group_size[3];
  void** arguments;  ///< the address of each; pointers among them point into Weft's buffers
  int way;
};

/// The name of one of the library's ways to run the kernels, which are numbered from 0. Null past the last.
extern "C" [[gnu::visibility("default")]] const char* bench_peer_way(int way);

/// Launches twice, waits, and gives the device's time for the second launch. The first keeps the
/// device busy meanwhile, so that the host's cost of launching stays out of the time.
///
/// Weft's queue is idle during the call. Returns null, or why it failed.
extern "C" [[gnu::visibility("default")]] const char* bench_peer_time(const PeerLaunch* launch, double* seconds);

}  // namespace bench
