// The temporary memory of the peers that call CUB and Thrust, which they allocate only while they warm up.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw status;
}

/// Memory that only grows. It is also an allocator for Thrust, whose calls take one block each.
struct Scratch {
  using value_type = char;

  char* allocate(std::size_t wanted) {
    if (wanted > bytes) {
      check(cudaFree(data));
      check(cudaMalloc(&data, bytes = wanted));
    }
    return data;
  }
  void deallocate(char* /*block*/, std::size_t /*size*/) {}
  template <class T> T* array_of(std::size_t count) { return reinterpret_cast<T*>(allocate(count * sizeof(T))); }

  char* data = nullptr;
  std::size_t bytes = 0;
};

inline Scratch temporary;

/// Calls one of CUB's algorithms as `call(scratch, bytes)`.
template <class Job, class Call> void with_scratch(const Job& job, const Call& call) {
  std::size_t bytes = temporary.bytes;
  if (job.is_warm_up) {
    check(call(nullptr, bytes));
    temporary.allocate(bytes);
  }
  check(call(temporary.data, bytes));
}

}  // namespace bench
