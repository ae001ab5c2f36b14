// The C interface of a thread's pipeline. Each copy has finished when it returns.
#pragma once
#pragma GCC system_header

#include "cuda_runtime.h"

/// Copies 4, 8 or 16 bytes between addresses that are aligned to that size. The last `zeros` bytes are not read.
inline void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  if (zeros != 0) {
    for (size_t i = 0; i < bytes; ++i) ((char*)to)[i] = i + zeros < bytes ? ((const char*)from)[i] : 0;
  } else if (bytes == 16) {
    __builtin_memcpy((uint4*)to, (const uint4*)from, 16);
  } else if (bytes == 8) {
    __builtin_memcpy((uint2*)to, (const uint2*)from, 8);
  } else {
    __builtin_memcpy((unsigned*)to, (const unsigned*)from, 4);
  }
}
inline void __pipeline_commit() {}
inline void __pipeline_wait_prior(size_t /*pending*/) {}
