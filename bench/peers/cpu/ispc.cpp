// Runs kernels.ispc on all cores. Each of ISPC's targets is a way, and so is each again with streaming stores.
#include "peers/cpu/host.hpp"

#include <thread>

using Entry = void(int kernel, void** arguments, const std::uint32_t* groups, int first, int end);

extern "C" Entry run_avx2_i32x8, run_avx2_i32x16, run_avx512skx_i32x8, run_avx512skx_i32x16, run_avx512skx_i16x32;
extern "C" Entry stream_avx2_i32x8, stream_avx2_i32x16, stream_avx512skx_i32x8, stream_avx512skx_i32x16,
    stream_avx512skx_i16x32;

namespace bench {
namespace {

struct Way {
  const char* name;
  Entry* entry;
};

constexpr int avx2_ways = 4;
constexpr Way ways[] = {{"avx2-i32x8", run_avx2_i32x8},
                        {"avx2-i32x8, streaming", stream_avx2_i32x8},
                        {"avx2-i32x16", run_avx2_i32x16},
                        {"avx2-i32x16, streaming", stream_avx2_i32x16},
                        {"avx512skx-i32x8", run_avx512skx_i32x8},
                        {"avx512skx-i32x8, streaming", stream_avx512skx_i32x8},
                        {"avx512skx-i32x16", run_avx512skx_i32x16},
                        {"avx512skx-i32x16, streaming", stream_avx512skx_i32x16},
                        {"avx512skx-i16x32", run_avx512skx_i16x32},
                        {"avx512skx-i16x32, streaming", stream_avx512skx_i16x32}};

}  // namespace

const char* bench_peer_way(int way) {
  const auto usable = may_use_avx512() ? std::ssize(ways) : __builtin_cpu_supports("avx2") ? avx2_ways : 0;
  return way < usable ? ways[way].name : nullptr;
}

const char* bench_peer_time(const PeerLaunch* launch, double* seconds) {
  const int kernel = number_of(*launch);
  if (kernel < 0) return "the ISPC peer has no kernel of this name";
  constexpr int batches_per_core = 16;
  const int groups = static_cast<int>(launch->groups[0] * launch->groups[1] * launch->groups[2]);
  const int batch = std::max(1, groups / (static_cast<int>(std::thread::hardware_concurrency()) * batches_per_core));
  *seconds = time_second_run([&] {
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < groups; first += batch)
      ways[launch->way].entry(kernel, launch->arguments, launch->groups, first, std::min(first + batch, groups));
  });
  return nullptr;
}

}  // namespace bench
