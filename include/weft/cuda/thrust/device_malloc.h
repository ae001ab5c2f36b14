// Device memory that the program frees itself.
#pragma once
#pragma GCC system_header

#include "device_vector.h"

namespace thrust {

/// Without a type, the count is of bytes.
template <class T = void> device_ptr<T> device_malloc(std::size_t count) {
  void* memory = nullptr;
  std::size_t bytes;
  if (__builtin_mul_overflow(count, sizeof(std::conditional_t<std::is_void_v<T>, char, T>), &bytes))
    throw std::bad_alloc();
  if (cudaMalloc(&memory, bytes) != cudaSuccess) cudaGetLastError(), throw std::bad_alloc();
  return device_ptr<T>(static_cast<T*>(memory));
}

inline void device_free(device_ptr<void> memory) {
  if (const cudaError_t status = cudaFree(memory.get()))
    throw system_error(weft::errc::invalid_argument, cudaGetErrorString(status));
}

}  // namespace thrust
