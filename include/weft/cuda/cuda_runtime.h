// CUDA's runtime API, with the overloads that it has for C++.
#pragma once
#pragma GCC system_header

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "vector_functions.h"

#define __CUDA_RUNTIME_H__

static __inline__ struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  const struct cudaExtent made = {width, height, depth};
  return made;
}
static __inline__ struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  const struct cudaPos made = {x, y, z};
  return made;
}
static __inline__ struct cudaPitchedPtr make_cudaPitchedPtr(void* start, size_t pitch, size_t width, size_t height) {
  const struct cudaPitchedPtr made = {start, pitch, width, height};
  return made;
}

#ifdef __cplusplus
extern "C++" {

template <class T> cudaError_t cudaMalloc(T** address, size_t bytes) { return ::cudaMalloc((void**)address, bytes); }
template <class T> cudaError_t cudaMallocAsync(T** address, size_t bytes, cudaStream_t stream) {
  return ::cudaMallocAsync((void**)address, bytes, stream);
}
template <class T>
cudaError_t cudaMallocFromPoolAsync(T** address, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)address, bytes, pool, stream);
}
template <class T> cudaError_t cudaMallocPitch(T** address, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch((void**)address, pitch, width, height);
}
template <class T> cudaError_t cudaMallocManaged(T** address, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void**)address, bytes, flags);
}
template <class T> cudaError_t cudaMallocHost(T** address, size_t bytes, unsigned flags = 0) {
  return ::cudaHostAlloc((void**)address, bytes, flags);
}
template <class T> cudaError_t cudaHostAlloc(T** address, size_t bytes, unsigned flags) {
  return ::cudaHostAlloc((void**)address, bytes, flags);
}
template <class T> cudaError_t cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned flags) {
  return ::cudaHostGetDevicePointer((void**)on_device, on_host, flags);
}
inline cudaError_t cudaMemAdvise(const void* address, size_t bytes, cudaMemoryAdvise advice, int device) {
  return ::cudaMemAdvise(address, bytes, advice, cudaMemLocation{cudaMemLocationTypeDevice, device});
}
inline cudaError_t cudaMemPrefetchAsync(const void* address, size_t bytes, int device, cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync(address, bytes, cudaMemLocation{cudaMemLocationTypeDevice, device}, 0, stream);
}

template <class T> cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
  return ::cudaGetSymbolAddress(address, (const void*)__builtin_addressof(symbol));
}
template <class T> cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  return ::cudaGetSymbolSize(bytes, (const void*)__builtin_addressof(symbol));
}
template <class T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol((const void*)__builtin_addressof(symbol), from, bytes, offset, kind);
}
template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, (const void*)__builtin_addressof(symbol), bytes, offset, kind);
}
template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync((const void*)__builtin_addressof(symbol), from, bytes, offset, kind, stream);
}
template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(to, (const void*)__builtin_addressof(symbol), bytes, offset, kind, stream);
}

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, cudaGraphNode_t* /*failed*/,
                                        char* /*log*/, size_t /*log_bytes*/) {
  return ::cudaGraphInstantiate(executable, graph);
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                            size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, nullptr, count);
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t* failed,
                                       cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateError};
  const cudaError_t status = ::cudaGraphExecUpdate(executable, graph, &outcome);
  if (failed != nullptr) *failed = outcome.errorNode;
  if (result != nullptr) *result = outcome.result;
  return status;
}

template <class T>
cudaError_t cudaLaunchKernel(T* kernel, dim3 blocks, dim3 threads, void** arguments, size_t shared_bytes = 0,
                             cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void*)kernel, blocks, threads, arguments, shared_bytes, stream);
}
template <class T>
cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 blocks, dim3 threads, void** arguments, size_t shared_bytes = 0,
                                        cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void*)kernel, blocks, threads, arguments, shared_bytes, stream);
}
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* configuration, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  return [&](Parameters... converted) {
    void* addresses[] = {(void*)__builtin_addressof(converted)..., nullptr};
    return ::cudaLaunchKernelExC(configuration, (const void*)kernel, addresses);
  }(static_cast<Arguments&&>(arguments)...);
}
template <class T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void*)kernel);
}
template <class T> cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class T> cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache preference) {
  return ::cudaFuncSetCacheConfig((const void*)kernel, preference);
}
template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int threads, size_t shared_bytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, shared_bytes);
}

/// Finds the largest block size that keeps the most threads resident, and the number of blocks that fill the device.
template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, T kernel, size_t shared_bytes = 0,
                                               int max_threads = 0) {
  cudaFuncAttributes attributes;
  int device = 0, units = 0, most = 0;
  if (const cudaError_t error = ::cudaFuncGetAttributes(&attributes, (const void*)kernel)) return error;
  ::cudaGetDevice(&device);
  ::cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, device);
  if (max_threads == 0 || max_threads > attributes.maxThreadsPerBlock) max_threads = attributes.maxThreadsPerBlock;
  *blocks = *threads = 0;
  for (int size = max_threads; size > 0; size = (size - 1) / 32 * 32) {
    int resident = 0;
    if (const cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, size, shared_bytes))
      return error;
    if (resident * size <= most) continue;
    most = resident * size;
    *threads = size;
    *blocks = resident * units;
  }
  return cudaSuccess;
}

}  // extern "C++"
#endif
