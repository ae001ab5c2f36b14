// What the code that the compiler adds to a CUDA file calls in the runtime.
#pragma once

#include <weft/cuda/cuda_runtime_api.h>
#include <weft/contract/abi.hpp>

namespace weft::detail::abi {

struct cuda_kernel {
  kernel* code;
  std::size_t block_bytes;
  void (*pack)(void* const* arguments, void* block);  ///< Copies each argument to its place in the argument block.
  std::uint32_t max_threads;                          ///< The kernel's `__launch_bounds__`, or 0.
};

/// A texture or surface on a device that samples in software. Its layers and a cube's faces lie along the third axis.
struct cuda_texture {
  char* texel(std::uint32_t x, std::uint32_t y, std::uint32_t z) const {
    return start + (std::size_t{z} * size[1] + y) * row_pitch + std::size_t{x} * channels * channel_bytes;
  }

  char* start;
  std::uint32_t row_pitch, size[3];
  std::uint32_t kind, channels, channel_bytes;
  std::uint32_t edges[3];
  bool blends, has_unit_coordinates;
  float border[4];
};

}  // namespace weft::detail::abi

#pragma GCC visibility push(default)
extern "C" {

/// Clang calls this for `<<<...>>>`, and then the kernel's symbol.
WEFT_CUDA_CALL(cudaConfigureCall, dim3 blocks, dim3 threads, size_t shared_bytes = 0, cudaStream_t stream = nullptr);
/// Launches a kernel with the thread's latest configuration that has not been used.
void weft_cuda_launch_configured(const weft::detail::abi::cuda_kernel* kernel, void* const* arguments);
void weft_cuda_register_kernel(const void* symbol, const weft::detail::abi::cuda_kernel* kernel);
void weft_cuda_register_variable(const void* symbol, std::uint64_t bytes);
/// Returns managed memory that starts with the variable's value.
void* weft_cuda_manage_variable(const void* symbol, std::uint64_t bytes);

/// Makes the runtime's later work on a stream and the queue's own the same. The stream holds a reference to the queue.
cudaError_t weft_cuda_stream_of(weft::detail::abi::queue* queue, cudaStream_t* stream);
/// Returns a new reference to a stream's queue, once that has been ordered with the default stream.
cudaError_t weft_cuda_queue_of(cudaStream_t stream, weft::detail::abi::queue** queue);
}
#pragma GCC visibility pop
