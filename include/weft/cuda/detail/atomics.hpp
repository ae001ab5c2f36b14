// Atomic functions and fences. Each function is relaxed, and returns the old value.
#pragma once
#pragma GCC system_header

#include "threads.hpp"

namespace weft::detail::cuda {

#define WEFT_CUDA_SCOPE(threads) ::weft::detail::builtin::scope_of_atomics((unsigned)(threads))

template <scope Scope, class T> T compare_and_swap(T* address, T expected, T desired) {
  WEFT_CUDA_SCOPE(Scope);
  __atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

template <scope Scope, class T, class Update> T update_atomically(T* address, Update update) {
  WEFT_CUDA_SCOPE(Scope);
  T seen = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(address, &seen, update(seen), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return seen;
}

}  // namespace weft::detail::cuda

#define WEFT_CUDA_ATOMIC(name, threads, T, operation)              \
  inline T name(T* address, T value) {                             \
    WEFT_CUDA_SCOPE(weft::scope::threads);                         \
    return __atomic_##operation(address, value, __ATOMIC_RELAXED); \
  }

#define WEFT_CUDA_INTEGER_ATOMICS(suffix, threads, T)                                              \
  WEFT_CUDA_ATOMIC(atomicAdd##suffix, threads, T, fetch_add)                                       \
  WEFT_CUDA_ATOMIC(atomicSub##suffix, threads, T, fetch_sub)                                       \
  WEFT_CUDA_ATOMIC(atomicMin##suffix, threads, T, fetch_min)                                       \
  WEFT_CUDA_ATOMIC(atomicMax##suffix, threads, T, fetch_max)                                       \
  WEFT_CUDA_ATOMIC(atomicAnd##suffix, threads, T, fetch_and)                                       \
  WEFT_CUDA_ATOMIC(atomicOr##suffix, threads, T, fetch_or)                                         \
  WEFT_CUDA_ATOMIC(atomicXor##suffix, threads, T, fetch_xor)                                       \
  WEFT_CUDA_ATOMIC(atomicExch##suffix, threads, T, exchange_n)                                     \
  inline T atomicCAS##suffix(T* address, T expected, T desired) {                                  \
    return weft::detail::cuda::compare_and_swap<weft::scope::threads>(address, expected, desired); \
  }

// The sum of doubles is a template, so that a program's own version for old cards takes its place.
#define WEFT_CUDA_ATOMICS(suffix, threads, ptx_scope)                                                    \
  WEFT_CUDA_INTEGER_ATOMICS(suffix, threads, int)                                                        \
  WEFT_CUDA_INTEGER_ATOMICS(suffix, threads, unsigned)                                                   \
  WEFT_CUDA_INTEGER_ATOMICS(suffix, threads, unsigned long long)                                         \
  WEFT_CUDA_ATOMIC(atomicMin##suffix, threads, long long, fetch_min)                                     \
  WEFT_CUDA_ATOMIC(atomicMax##suffix, threads, long long, fetch_max)                                     \
  WEFT_CUDA_ATOMIC(atomicAnd##suffix, threads, long long, fetch_and)                                     \
  WEFT_CUDA_ATOMIC(atomicOr##suffix, threads, long long, fetch_or)                                       \
  WEFT_CUDA_ATOMIC(atomicXor##suffix, threads, long long, fetch_xor)                                     \
  WEFT_CUDA_ATOMIC(atomicAdd##suffix, threads, float, fetch_add)                                         \
  template <int = 0>                                                                                     \
  WEFT_CUDA_ATOMIC(atomicAdd##suffix, threads, double, fetch_add)                                        \
  inline float atomicExch##suffix(float* address, float value) {                                         \
    return __builtin_bit_cast(float, atomicExch##suffix((int*)address, __builtin_bit_cast(int, value))); \
  }                                                                                                      \
  inline unsigned atomicInc##suffix(unsigned* address, unsigned limit) {                                 \
    WEFT_CUDA_INSTRUCTION(0, unsigned, "atom." ptx_scope ".inc.u32 %0, [%1], %2;", address, limit);      \
    return weft::detail::cuda::update_atomically<weft::scope::threads>(                                  \
        address, [limit](unsigned old) { return old >= limit ? 0 : old + 1; });                          \
  }                                                                                                      \
  inline unsigned atomicDec##suffix(unsigned* address, unsigned limit) {                                 \
    WEFT_CUDA_INSTRUCTION(0, unsigned, "atom." ptx_scope ".dec.u32 %0, [%1], %2;", address, limit);      \
    return weft::detail::cuda::update_atomically<weft::scope::threads>(                                  \
        address, [limit](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });           \
  }                                                                                                      \
  inline void __threadfence##suffix() {                                                                  \
    WEFT_CUDA_SCOPE(weft::scope::threads);                                                               \
    __atomic_thread_fence(__ATOMIC_SEQ_CST);                                                             \
  }

WEFT_CUDA_ATOMICS(, device, "gpu")
WEFT_CUDA_ATOMICS(_block, group, "cta")
WEFT_CUDA_ATOMICS(_system, system, "sys")
#undef WEFT_CUDA_ATOMICS
#undef WEFT_CUDA_INTEGER_ATOMICS
#undef WEFT_CUDA_ATOMIC

inline unsigned short atomicCAS(unsigned short* address, unsigned short expected, unsigned short desired) {
  return weft::detail::cuda::compare_and_swap<weft::scope::device>(address, expected, desired);
}
