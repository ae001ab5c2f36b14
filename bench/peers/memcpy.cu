// cudaMemcpyAsync between page-locked memory and the device or within the device, and a wait.
#include "scheduling/transfer.hpp"

#include <cuda_runtime.h>

namespace {

cudaStream_t stream;
void *host, *device;
std::size_t room;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw cudaGetErrorString(status);
}

void make_room(std::size_t bytes) {
  if (stream == nullptr) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaFreeHost(host));
  check(cudaFree(device));
  check(cudaMallocHost(&host, bytes));
  check(cudaMalloc(&device, 2 * bytes));
  unsigned state = 1;
  for (std::size_t i = 0; i < bytes / sizeof state; ++i)
    static_cast<unsigned*>(host)[i] = state = state * 1664525 + 1013904223;
  room = bytes;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const char* bench_peer_copy(const bench::Transfer* job) try {
  if (job->bytes > room) make_room(job->bytes);
  using Kind = bench::Transfer::Kind;
  void* const to =
      job->kind == Kind::download ? host : static_cast<char*>(device) + (job->kind == Kind::upload ? 0 : room);
  check(cudaMemcpyAsync(to, job->kind == Kind::upload ? host : device, job->bytes, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
  return nullptr;
} catch (const char* failure) {
  return failure;
}
