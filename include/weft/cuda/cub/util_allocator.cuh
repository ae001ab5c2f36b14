// CUB's allocator, without a cache of its own.
#pragma once
#pragma GCC system_header

#include "util_type.cuh"

namespace cub {

struct CachingDeviceAllocator {
  /// The arguments only tune the cache.
  template <class... Tuning> CachingDeviceAllocator(Tuning... /*ignored*/) {}

  cudaError_t DeviceAllocate(void** memory, size_t bytes, cudaStream_t /*user*/ = 0) {
    return cudaMalloc(memory, bytes);
  }
  cudaError_t DeviceFree(void* memory) { return cudaFree(memory); }
  cudaError_t FreeAllCached() { return cudaSuccess; }
};

}  // namespace cub
