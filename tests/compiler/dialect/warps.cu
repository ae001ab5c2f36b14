// Warps have 32 lanes on every device, and any of their lanes may exchange values.
// RUN: %cuda %s -o %t && %on_each_device %t
// RUN: weft++ -c -I%inputs --weft-targets=rocm,metal %s -o %t.o
#include "cuda_checks.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

constexpr unsigned whole_warp = 0xffffffff;

__global__ void shuffles(int* failed, int /*zero*/) {
  const int rank = threadIdx.y * blockDim.x + threadIdx.x, lane = rank % 32, first = rank - lane;
  HOLDS(__shfl_sync(whole_warp, rank, 37) == first + 5);
  HOLDS(__shfl_sync(whole_warp, rank, 11, 8) == rank / 8 * 8 + 3);
  HOLDS(__shfl_up_sync(whole_warp, rank, 3, 16) == (lane % 16 < 3 ? rank : rank - 3));
  HOLDS(__shfl_down_sync(whole_warp, rank * 0.5, 5) == 0.5 * (lane < 27 ? rank + 5 : rank));
  // A lane may read an earlier segment, but not a later one.
  HOLDS(__shfl_xor_sync(whole_warp, rank, 8, 8) == (lane & 8 ? rank - 8 : rank));
  HOLDS(__match_any_sync(whole_warp, lane / 4) == 0xfU << lane / 4 * 4);
  HOLDS(__syncthreads_count(rank % 3 == 0) == 32);
}

__global__ void divergence(int* failed, int zero) {
  const unsigned lane = threadIdx.x % 32;
  if (threadIdx.x >= 70) return;
  // Each third of the lanes goes round a different number of times.
  const unsigned mine = __match_any_sync(whole_warp, lane % 3);
  unsigned sum = 0;
  for (unsigned turn = zero; turn <= lane % 3; ++turn) sum += __shfl_sync(mine, lane + turn, __ffs(mine) - 1);
  HOLDS(sum == (lane % 3 == 0 ? 0 : lane % 3 == 1 ? 3 : 9));
  if (lane % 3 == 1) HOLDS(__ballot_sync(mine, lane < 6) == 0x12);

  __shared__ unsigned values[96];
  if (lane < 2) {
    values[threadIdx.x] = threadIdx.x;
    __syncwarp(3);
    HOLDS(values[threadIdx.x ^ 1] == (threadIdx.x ^ 1));
  }
  __syncthreads();
  if (threadIdx.x / 32 == 1) HOLDS(__all_sync(whole_warp, values[65] == 65));
}

__global__ void segments_apart(int* failed, int /*zero*/) {
  int value = threadIdx.x;
  for (unsigned turn = 0; turn <= threadIdx.y; ++turn) value = __shfl_sync(whole_warp, value, threadIdx.x + 1, 8);
  HOLDS(value == (threadIdx.x + threadIdx.y + 1) % 8);
}

__global__ void groups(int* failed, int /*zero*/) {
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  const int rank = block.thread_rank();
  HOLDS(tile.meta_group_rank() == rank / 8U && tile.meta_group_size() == 8);
  HOLDS(cg::reduce(tile, rank, cg::plus<int>()) == rank / 8 * 64 + 28);
  HOLDS(cg::exclusive_scan(tile, 2) == rank % 8 * 2);
  HOLDS(tile.ballot(rank % 8 == 2) == 4);
  const cg::coalesced_group half = cg::binary_partition(cg::tiled_partition<32>(block), rank % 2 == 1);
  HOLDS(half.size() == 16 && half.thread_rank() == rank % 32 / 2U);
  HOLDS(half.shfl(rank, 1) == rank / 32 * 32 + 2 + rank % 2);
  HOLDS(cg::reduce(half, rank, cg::greater<int>()) == rank / 32 * 32 + 30 + rank % 2);
}

__global__ void append_odd(int* count, int* out) {
  if (threadIdx.x % 2 == 0) return;
  const cg::coalesced_group active = cg::coalesced_threads();
  const int first = active.shfl(active.thread_rank() == 0 ? atomicAdd(count, active.size()) : 0, 0);
  out[first + active.thread_rank()] = 1;
}

int main() {
  run_checks(shuffles, 2, {12, 8});
  run_checks(divergence, 2, 96);
  run_checks(segments_apart, 1, {8, 4});
  run_checks(groups, 2, 64);
  DeviceArray<int> count(1), out(100);
  append_odd<<<2, 100>>>(count, out);
  EXPECT(count.read()[0] == 100 && out.read() == std::vector<int>(100, 1));
}
