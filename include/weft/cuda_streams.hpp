// Lets one program use both CUDA's runtime API, as Weft provides it, and Weft's own queues.
#pragma once

#include <weft/contract/cuda.hpp>
#include <weft/host/access.hpp>
#include <weft/host/queue.hpp>

namespace weft {

/// Returns the queue that runs a stream's work. A null stream is the default stream of the current device.
inline queue queue_of(cudaStream_t stream) {
  detail::abi::queue* handle = nullptr;
  if (const cudaError_t status = weft_cuda_queue_of(stream, &handle))
    detail::raise(errc::invalid_argument, cudaGetErrorString(status));
  return detail::access::make<queue>(handle);
}

/// Returns a new stream whose work runs on the queue, and which `cudaStreamDestroy` must destroy. It does not wait for
/// the default stream.
inline cudaStream_t stream_of(const queue& q) {
  cudaStream_t stream = nullptr;
  if (const cudaError_t status = weft_cuda_stream_of(detail::handle_of(q), &stream))
    detail::raise(errc::invalid_argument, cudaGetErrorString(status));
  return stream;
}

}  // namespace weft
