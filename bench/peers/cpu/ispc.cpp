// Runs kernels.ispc on all cores, each kernel with whichever of ISPC's targets is fastest for it.
#include "peers/cpu/host.hpp"

#include <cmath>
#include <cstdlib>
#include <thread>
#include <vector>

using Entry = void(int kernel, void** arguments, const std::uint32_t* groups, int first, int end);

extern "C" Entry run_avx2_i32x8, run_avx2_i32x16, run_avx512skx_i32x8, run_avx512skx_i32x16, run_avx512skx_i16x32;

namespace bench {
namespace {

/// AVX-512 is left out when Weft is told to do without it.
std::vector<Entry*> usable_targets() {
  std::vector<Entry*> targets;
  if (__builtin_cpu_supports("avx2")) targets = {run_avx2_i32x8, run_avx2_i32x16};
  const char* const limit = std::getenv("WEFT_CPU_ISA");
  if (__builtin_cpu_supports("avx512bw") && (limit == nullptr || std::string_view(limit) == "x86-64-v4"))
    targets.insert(targets.end(), {run_avx512skx_i32x8, run_avx512skx_i32x16, run_avx512skx_i16x32});
  return targets;
}

double time_target(Entry* target, int kernel, const PeerLaunch& launch) {
  constexpr int batches_per_core = 16;
  const int groups = static_cast<int>(launch.groups[0] * launch.groups[1] * launch.groups[2]);
  const int batch = std::max(1, groups / (static_cast<int>(std::thread::hardware_concurrency()) * batches_per_core));
  return time_second_run([&] {
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < groups; first += batch)
      target(kernel, launch.arguments, launch.groups, first, std::min(first + batch, groups));
  });
}

Entry* fastest_target(int kernel, const PeerLaunch& launch) {
  constexpr int trials = 5;
  Entry* fastest = nullptr;
  double least = INFINITY;
  for (int trial = 0; trial < trials; ++trial) {
    for (Entry* target : usable_targets()) {
      const double seconds = time_target(target, kernel, launch);
      if (seconds < least) fastest = target;
      least = std::min(least, seconds);
    }
  }
  return fastest;
}

}  // namespace

const char* bench_peer_time(const PeerLaunch* launch, double* seconds) {
  static Entry* chosen[std::size(kernel_names)] = {};
  const int kernel = number_of(*launch);
  if (kernel < 0) return "the ISPC peer has no kernel of this name";
  if (chosen[kernel] == nullptr) chosen[kernel] = fastest_target(kernel, *launch);
  if (chosen[kernel] == nullptr) return "the ISPC peer needs AVX2";
  *seconds = time_target(chosen[kernel], kernel, *launch);
  return nullptr;
}

}  // namespace bench
