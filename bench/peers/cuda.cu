// The algorithms as CUDA C++. The CUDA runtime uses the primary context, as Weft does, so the two
// share buffers.
#include "algorithms/black_scholes.hpp"
#include "algorithms/mandelbrot.hpp"
#include "algorithms/nbody.hpp"
#include "algorithms/path_tracer.hpp"
#include "algorithms/sgemm.hpp"
#include "algorithms/stencil.hpp"
#include "algorithms/stream.hpp"
#include "algorithms/transpose.hpp"
#include "peers/peer.hpp"

#include <cstring>

namespace bench {
namespace {

struct NamedKernel {
  template <class Kernel>
  NamedKernel(const char* name, Kernel* kernel) : name(name), address(reinterpret_cast<const void*>(kernel)) {}

  const char* name;
  const void* address;
};

const void* find_kernel(const char* name) {
  const NamedKernel kernels[] = {
      {"stream_copy", stream_copy},
      {"stream_mul", stream_mul},
      {"stream_add", stream_add},
      {"stream_triad", stream_triad},
      {"stream_dot", stream_dot},
      {"transpose", transpose},
      {"nbody", nbody},
      {"mandelbrot", mandelbrot},
      {"stencil", stencil},
      {"black_scholes", black_scholes},
      {"sgemm", sgemm},
      {"path_tracer", path_tracer},
  };
  for (const NamedKernel& kernel : kernels)
    if (std::strcmp(kernel.name, name) == 0) return kernel.address;
  return nullptr;
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw status;
}

/// Lives as long as the process.
struct Timeline {
  explicit Timeline(int device) {
    check(cudaSetDevice(device));
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
  }

  cudaStream_t stream;
  cudaEvent_t start, stop;
};

dim3 to_dim3(const std::uint32_t (&sides)[3]) { return {sides[0], sides[1], sides[2]}; }

}  // namespace

// WAY names the options that this library is built with.
#define QUOTED(text) #text
#define NAME_OF(way) QUOTED(way)
const char* bench_peer_way(int way) { return way == 0 ? NAME_OF(WAY) : nullptr; }

const char* bench_peer_time(const PeerLaunch* launch, double* seconds) try {
  const void* const kernel = find_kernel(launch->kernel);
  if (kernel == nullptr) return "the CUDA peer has no kernel of this name";

  static const Timeline timeline(launch->device);
  const auto submit = [&] {
    check(cudaLaunchKernel(kernel, to_dim3(launch->groups), to_dim3(launch->group_size), launch->arguments, 0,
                           timeline.stream));
  };
  submit();
  check(cudaEventRecord(timeline.start, timeline.stream));
  submit();
  check(cudaEventRecord(timeline.stop, timeline.stream));
  check(cudaEventSynchronize(timeline.stop));

  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, timeline.start, timeline.stop));
  *seconds = 1e-3 * milliseconds;
  return nullptr;
} catch (cudaError_t status) {
  return cudaGetErrorString(status);
}

}  // namespace bench
