// libcu++'s atomics, barriers and pipelines, and the cooperative groups that need shared memory.
// RUN: %cuda -arch=sm_80 %s -o %t && %on_each_device %t
// RUN: env WEFT_DEVICE=cpu %t roles && env WEFT_DEVICE=check %t roles
// RUN: not env WEFT_DEVICE=vulkan %t roles 2>&1 | FileCheck %s
// RUN: weft++ -c -I%inputs --weft-targets=rocm,metal %s -o %t.o
#include "cuda_checks.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/std/array>
#include <cuda/std/limits>

namespace cg = cooperative_groups;

constexpr int threads = 128, rounds = 5;
__device__ __align__(16) int numbers[rounds * threads];
__device__ cuda::atomic<int, cuda::thread_scope_device> tickets{3};
__device__ cuda::std::atomic<bool> was_set;

__global__ void atomics(int* failed, int zero) {
  __shared__ int largest;
  __shared__ float sum;
  __shared__ cuda::atomic<int, cuda::thread_scope_block> next;
  if (threadIdx.x == 0) largest = cuda::std::numeric_limits<int>::min(), sum = 0, next = 0;
  __syncthreads();
  cuda::atomic_ref<int, cuda::thread_scope_block>(largest).fetch_max(zero - threadIdx.x, cuda::memory_order_relaxed);
  cuda::std::atomic_ref<float>(sum).fetch_add(0.5F);
  for (int own = next.fetch_add(rounds), i = own; i < own + rounds; ++i) numbers[i] = i;
  if (!was_set.exchange(true)) tickets += 100;
  ++tickets;
  __syncthreads();
  int expected = 0;
  HOLDS(largest == 0 && sum == threads / 2 && !tickets.compare_exchange_strong(expected, 1) &&
        expected == 103 + threads);
}

__global__ void copies(int* failed, int zero) {
  __shared__ __align__(16) int staged[2][threads];
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const cg::thread_block block = cg::this_thread_block();
  const int own = threadIdx.x + zero, other = threads - 1 - own;
  if (own == 0) init(&arrived, threads);
  block.sync();
  for (int round = 0; round < 2; ++round) {
    cuda::memcpy_async(block, staged[0], numbers + round * threads, cuda::aligned_size_t<16>(4 * threads), arrived);
    arrived.wait(arrived.arrive());
    HOLDS(staged[0][other] == round * threads + other);
    arrived.arrive_and_wait();
  }

  auto stages = cuda::make_pipeline(block, &state);
  for (int round = 0, fetched = 0; round < rounds; ++round) {
    for (; fetched < rounds && fetched < round + 2; ++fetched) {
      stages.producer_acquire();
      cuda::memcpy_async(&staged[fetched % 2][own], numbers + fetched * threads + own, sizeof(int), stages);
      stages.producer_commit();
    }
    stages.consumer_wait();
    HOLDS(staged[round % 2][other] == round * threads + other);
    stages.consumer_release();
  }

  block.sync();
  cg::memcpy_async(block, staged[0], 100, numbers + 1, 7);
  __pipeline_memcpy_async(&staged[1][own], numbers + 256, 4, own % 2 * 3);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  cg::wait(block);
  HOLDS(staged[0][6] == 7 && staged[0][7] == 4 * threads + 7 && staged[1][other] == own % 2 * 256);
}

__global__ void wide_tiles(int* failed, int zero) {
  __shared__ cg::block_tile_memory<2 * threads> room;
  const auto half = cg::tiled_partition<threads>(cg::this_thread_block(room));
  const auto quarter = cg::tiled_partition<64>(half);
  const int own = threadIdx.x + zero;
  HOLDS(cg::reduce(half, own, cg::greater<int>()) == (own | 127) && half.meta_group_rank() == own / 128);
  HOLDS(cg::exclusive_scan(half, 2) == own % 128 * 2);
  HOLDS(quarter.shfl(own, 37) == own / 64 * 64 + 37);
  HOLDS(quarter.any(own == 100) == (own / 64 == 1) && quarter.meta_group_size() == 2);
}

// CHECK: on this device a thread can wait only for what others have done before the same call
__global__ void roles(int* failed, int zero) {
  __shared__ cuda::std::array<int, 2> slots;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto stages = cuda::make_pipeline(cg::this_thread_block(), &state, 32);
  for (int round = zero; round < rounds && threadIdx.x < 32; ++round) {
    stages.producer_acquire();
    if (threadIdx.x == 7) slots[round % 2] = round;
    stages.producer_commit();
  }
  for (int round = zero; round < rounds && threadIdx.x >= 32; ++round) {
    stages.consumer_wait();
    HOLDS(slots[round % 2] == round);
    stages.consumer_release();
  }
}

int main(int argument_count, char** /*arguments*/) {
  if (argument_count > 1) return run_checks(roles, 2, threads), 0;
  run_checks(atomics, 1, threads);
  run_checks(copies, 2, threads);
  run_checks(wide_tiles, 2, 2 * threads);
}
