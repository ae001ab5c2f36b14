// Recursion, virtual calls and malloc, as nvcc compiles them.
#include "language/workloads.hpp"

#include <cuda_runtime.h>

namespace {

using namespace bench;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw cudaGetErrorString(status);
}

__global__ void fill_slots(Slot* slots) { fill_slot(slots, blockIdx.x * blockDim.x + threadIdx.x); }

template <Workload Which> __global__ void run(Data data) {
  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  data.results[thread] = compute<Which>(data, thread);
}

template <Workload Which> void launch(const LanguageJob& job) {
  run<Which><<<job.threads / job.group_size, job.group_size>>>(job.data);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const char* bench_peer_prepare(const Data* data) try {
  // CUDA's defaults are too small for these workloads.
  check(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  check(cudaDeviceSetLimit(cudaLimitMallocHeapSize, std::size_t{1} << 30));
  fill_slots<<<operation_count / 256, 256>>>(data->slots);
  check(cudaDeviceSynchronize());
  return nullptr;
} catch (const char* failure) {
  return failure;
}

extern "C" [[gnu::visibility("default")]] const char* bench_peer_run(const LanguageJob* job) try {
  with_workload(job->workload, [&]<Workload Which>() { launch<Which>(*job); });
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return nullptr;
} catch (const char* failure) {
  return failure;
}
