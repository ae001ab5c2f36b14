// Where a thread is, the block's barriers, and the clocks.
#pragma once
#pragma GCC system_header

#include "../cuda_runtime_api.h"
#include "ptx_text.hpp"

#include <time.h>
#include <weft/kernel/clock.hpp>
#include <weft/kernel/reflection.hpp>

namespace weft::detail::cuda {

#define WEFT_CUDA_COORDINATES(name)                                \
  struct name {                                                    \
    static unsigned get_x() { return builtin::name(0); }           \
    static unsigned get_y() { return builtin::name(1); }           \
    static unsigned get_z() { return builtin::name(2); }           \
    __declspec(property(get = get_x)) unsigned x;                  \
    __declspec(property(get = get_y)) unsigned y;                  \
    __declspec(property(get = get_z)) unsigned z;                  \
    operator uint3() const { return {get_x(), get_y(), get_z()}; } \
    operator dim3() const { return {get_x(), get_y(), get_z()}; }  \
  };
WEFT_CUDA_COORDINATES(local_id)
WEFT_CUDA_COORDINATES(group_id)
WEFT_CUDA_COORDINATES(group_size)
WEFT_CUDA_COORDINATES(group_count)
#undef WEFT_CUDA_COORDINATES

inline unsigned thread_rank() {
  return (builtin::local_id(2) * builtin::group_size(1) + builtin::local_id(1)) * builtin::group_size(0) +
         builtin::local_id(0);
}
inline unsigned block_threads() { return builtin::group_size(0) * builtin::group_size(1) * builtin::group_size(2); }

}  // namespace weft::detail::cuda

constexpr weft::detail::cuda::local_id threadIdx{};
constexpr weft::detail::cuda::group_id blockIdx{};
constexpr weft::detail::cuda::group_size blockDim{};
constexpr weft::detail::cuda::group_count gridDim{};
constexpr int warpSize = 32;

inline void __syncthreads() {
  WEFT_CUDA_IS_NATIVE ? weft::detail::cuda::ptx("bar.sync 0;", "memory") : weft::detail::builtin::barrier();
}

inline int __syncthreads_count(int predicate) {
  int count = 0;
  if (WEFT_CUDA_IS_NATIVE) {
    weft::detail::cuda::ptx("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }", "=r,r,memory", count,
                            predicate);
    return count;
  }
  // Any thread may have returned, so each of the others clears the counter.
  __shared__ int counter;
  __syncthreads();
  __atomic_store_n(&counter, 0, __ATOMIC_RELAXED);
  __syncthreads();
  if (predicate != 0) __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
  __syncthreads();
  return counter;
}
inline int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
inline int __syncthreads_and(int predicate) { return __syncthreads_count(predicate == 0) == 0; }

[[noreturn]] inline void __trap() { weft::detail::builtin::fail("__trap() was called", nullptr); }

inline void __nanosleep(unsigned nanoseconds) {
  if (weft::on(weft::target::cuda, 700)) weft::detail::cuda::ptx("nanosleep.u32 %0;", "r", nanoseconds);
}

inline long long clock64() { return weft::device_clock(); }

// In a kernel, `clock` counts the device's cycles.
extern "C" {
clock_t weft_host_clock() noexcept __asm__(WEFT_CUDA_TEXT_OF(__USER_LABEL_PREFIX__) "clock");
[[gnu::used]] inline clock_t weft_cuda_clock() noexcept {
  return weft::on(weft::target::host) ? weft_host_clock() : (clock_t)clock64();
}
}
#pragma redefine_extname clock weft_cuda_clock
