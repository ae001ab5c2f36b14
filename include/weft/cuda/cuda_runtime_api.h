// CUDA's runtime API. The symbols are Weft's own, so a process may also hold NVIDIA's runtime.
#pragma once
#pragma GCC system_header

#include "driver_types.h"
#include "graph_types.h"
#include "texture_types.h"

#define CUDART_VERSION 13000
#define __CUDA_RUNTIME_API_H__

#define WEFT_CUDA_TEXT(words) #words
#define WEFT_CUDA_TEXT_OF(macro) WEFT_CUDA_TEXT(macro)
#define WEFT_CUDA_SYMBOL(prefix, name) WEFT_CUDA_TEXT_OF(prefix) "weft_" #name
#define WEFT_CUDA_FUNCTION(Result, name, ...) \
  __attribute__((visibility("default"))) Result name(__VA_ARGS__) __asm__(WEFT_CUDA_SYMBOL(__USER_LABEL_PREFIX__, name))
#define WEFT_CUDA_CALL(name, ...) WEFT_CUDA_FUNCTION(cudaError_t, name, __VA_ARGS__)

#ifdef __cplusplus
#define WEFT_CUDA_DEFAULT(value) = (value)
extern "C" {
#else
#define WEFT_CUDA_DEFAULT(value)
#endif
#define WEFT_CUDA_STREAM cudaStream_t stream WEFT_CUDA_DEFAULT(0)

WEFT_CUDA_CALL(cudaGetLastError, void);
WEFT_CUDA_CALL(cudaPeekAtLastError, void);
WEFT_CUDA_FUNCTION(const char*, cudaGetErrorName, cudaError_t error);
WEFT_CUDA_FUNCTION(const char*, cudaGetErrorString, cudaError_t error);

WEFT_CUDA_CALL(cudaDriverGetVersion, int* version);
WEFT_CUDA_CALL(cudaRuntimeGetVersion, int* version);
WEFT_CUDA_CALL(cudaGetDeviceCount, int* count);
WEFT_CUDA_CALL(cudaGetDevice, int* device);
WEFT_CUDA_CALL(cudaSetDevice, int device);
WEFT_CUDA_CALL(cudaSetDeviceFlags, unsigned flags);
WEFT_CUDA_CALL(cudaGetDeviceProperties, struct cudaDeviceProp* properties, int device);
WEFT_CUDA_CALL(cudaDeviceGetAttribute, int* value, enum cudaDeviceAttr attribute, int device);
WEFT_CUDA_CALL(cudaDeviceCanAccessPeer, int* can_access, int device, int peer);
WEFT_CUDA_CALL(cudaDeviceEnablePeerAccess, int peer, unsigned flags);
WEFT_CUDA_CALL(cudaDeviceDisablePeerAccess, int peer);
WEFT_CUDA_CALL(cudaDeviceGetP2PAttribute, int* value, enum cudaDeviceP2PAttr attribute, int device, int peer);
WEFT_CUDA_CALL(cudaCtxResetPersistingL2Cache, void);
WEFT_CUDA_CALL(cudaDeviceGetLimit, size_t* value, enum cudaLimit limit);
WEFT_CUDA_CALL(cudaDeviceSetLimit, enum cudaLimit limit, size_t value);
WEFT_CUDA_CALL(cudaDeviceSetCacheConfig, enum cudaFuncCache preference);
WEFT_CUDA_CALL(cudaDeviceSetSharedMemConfig, enum cudaSharedMemConfig preference);
WEFT_CUDA_CALL(cudaDeviceSynchronize, void);
WEFT_CUDA_CALL(cudaDeviceReset, void);

WEFT_CUDA_CALL(cudaMalloc, void** address, size_t bytes);
WEFT_CUDA_CALL(cudaMallocPitch, void** address, size_t* pitch, size_t width, size_t height);
WEFT_CUDA_CALL(cudaMalloc3D, struct cudaPitchedPtr* pitched, struct cudaExtent extent);
WEFT_CUDA_CALL(cudaMallocManaged, void** address, size_t bytes, unsigned flags WEFT_CUDA_DEFAULT(cudaMemAttachGlobal));
WEFT_CUDA_CALL(cudaMallocHost, void** address, size_t bytes);
WEFT_CUDA_CALL(cudaHostAlloc, void** address, size_t bytes, unsigned flags);
WEFT_CUDA_CALL(cudaHostRegister, void* address, size_t bytes, unsigned flags);
WEFT_CUDA_CALL(cudaHostUnregister, void* address);
WEFT_CUDA_CALL(cudaHostGetDevicePointer, void** on_device, void* on_host, unsigned flags);
WEFT_CUDA_CALL(cudaFree, void* address);
WEFT_CUDA_CALL(cudaFreeHost, void* address);
WEFT_CUDA_CALL(cudaMemGetInfo, size_t* free_bytes, size_t* total_bytes);
WEFT_CUDA_CALL(cudaPointerGetAttributes, struct cudaPointerAttributes* attributes, const void* address);
WEFT_CUDA_CALL(cudaMemAdvise, const void* address, size_t bytes, enum cudaMemoryAdvise advice,
               struct cudaMemLocation place);
WEFT_CUDA_CALL(cudaMemPrefetchAsync, const void* address, size_t bytes, struct cudaMemLocation place, unsigned flags,
               WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaGetSymbolAddress, void** address, const void* symbol);
WEFT_CUDA_CALL(cudaGetSymbolSize, size_t* bytes, const void* symbol);

WEFT_CUDA_CALL(cudaMallocAsync, void** address, size_t bytes, cudaStream_t stream);
WEFT_CUDA_CALL(cudaMallocFromPoolAsync, void** address, size_t bytes, cudaMemPool_t pool, cudaStream_t stream);
WEFT_CUDA_CALL(cudaFreeAsync, void* address, cudaStream_t stream);
WEFT_CUDA_CALL(cudaDeviceGetDefaultMemPool, cudaMemPool_t* pool, int device);
WEFT_CUDA_CALL(cudaMemPoolCreate, cudaMemPool_t* pool, const struct cudaMemPoolProps* properties);
WEFT_CUDA_CALL(cudaMemPoolDestroy, cudaMemPool_t pool);
WEFT_CUDA_CALL(cudaMemPoolSetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void* value);
WEFT_CUDA_CALL(cudaMemPoolGetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void* value);
WEFT_CUDA_CALL(cudaMemPoolSetAccess, cudaMemPool_t pool, const struct cudaMemAccessDesc* accesses, size_t count);
WEFT_CUDA_CALL(cudaMemPoolTrimTo, cudaMemPool_t pool, size_t kept_bytes);
WEFT_CUDA_CALL(cudaDeviceGraphMemTrim, int device);
WEFT_CUDA_CALL(cudaDeviceGetGraphMemAttribute, int device, enum cudaGraphMemAttributeType attribute, void* value);

WEFT_CUDA_FUNCTION(struct cudaChannelFormatDesc, cudaCreateChannelDesc, int x, int y, int z, int w,
                   enum cudaChannelFormatKind kind);
WEFT_CUDA_CALL(cudaMallocArray, cudaArray_t* array, const struct cudaChannelFormatDesc* format, size_t width,
               size_t height WEFT_CUDA_DEFAULT(0), unsigned flags WEFT_CUDA_DEFAULT(0));
WEFT_CUDA_CALL(cudaMalloc3DArray, cudaArray_t* array, const struct cudaChannelFormatDesc* format,
               struct cudaExtent extent, unsigned flags WEFT_CUDA_DEFAULT(0));
WEFT_CUDA_CALL(cudaFreeArray, cudaArray_t array);
WEFT_CUDA_CALL(cudaArrayGetInfo, struct cudaChannelFormatDesc* format, struct cudaExtent* extent, unsigned* flags,
               cudaArray_t array);
WEFT_CUDA_CALL(cudaGetChannelDesc, struct cudaChannelFormatDesc* format, cudaArray_const_t array);
WEFT_CUDA_CALL(cudaCreateTextureObject, cudaTextureObject_t* texture, const struct cudaResourceDesc* resource,
               const struct cudaTextureDesc* sampler, const struct cudaResourceViewDesc* view);
WEFT_CUDA_CALL(cudaDestroyTextureObject, cudaTextureObject_t texture);
WEFT_CUDA_CALL(cudaCreateSurfaceObject, cudaSurfaceObject_t* surface, const struct cudaResourceDesc* resource);
WEFT_CUDA_CALL(cudaDestroySurfaceObject, cudaSurfaceObject_t surface);

WEFT_CUDA_CALL(cudaMemcpy, void* to, const void* from, size_t bytes, enum cudaMemcpyKind kind);
WEFT_CUDA_CALL(cudaMemcpyAsync, void* to, const void* from, size_t bytes, enum cudaMemcpyKind kind, WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaMemcpyPeer, void* to, int to_device, const void* from, int from_device, size_t bytes);
WEFT_CUDA_CALL(cudaMemcpyPeerAsync, void* to, int to_device, const void* from, int from_device, size_t bytes,
               WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaMemcpy2D, void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
               size_t height, enum cudaMemcpyKind kind);
WEFT_CUDA_CALL(cudaMemcpy2DAsync, void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
               size_t height, enum cudaMemcpyKind kind, WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaMemcpy3D, const struct cudaMemcpy3DParms* copy);
WEFT_CUDA_CALL(cudaMemcpy3DAsync, const struct cudaMemcpy3DParms* copy, WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaMemcpyToArray, cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
               enum cudaMemcpyKind kind);
WEFT_CUDA_CALL(cudaMemcpyFromArray, void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
               enum cudaMemcpyKind kind);
WEFT_CUDA_CALL(cudaMemcpy2DToArray, cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
               size_t height, enum cudaMemcpyKind kind);
WEFT_CUDA_CALL(cudaMemcpy2DToArrayAsync, cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
               size_t width, size_t height, enum cudaMemcpyKind kind, WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaMemcpy2DFromArray, void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
               size_t height, enum cudaMemcpyKind kind);
WEFT_CUDA_CALL(cudaMemcpy2DFromArrayAsync, void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
               size_t width, size_t height, enum cudaMemcpyKind kind, WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaMemcpyToSymbol, const void* symbol, const void* from, size_t bytes,
               size_t offset WEFT_CUDA_DEFAULT(0), enum cudaMemcpyKind kind WEFT_CUDA_DEFAULT(cudaMemcpyHostToDevice));
WEFT_CUDA_CALL(cudaMemcpyFromSymbol, void* to, const void* symbol, size_t bytes, size_t offset WEFT_CUDA_DEFAULT(0),
               enum cudaMemcpyKind kind WEFT_CUDA_DEFAULT(cudaMemcpyDeviceToHost));
WEFT_CUDA_CALL(cudaMemcpyToSymbolAsync, const void* symbol, const void* from, size_t bytes, size_t offset,
               enum cudaMemcpyKind kind, WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaMemcpyFromSymbolAsync, void* to, const void* symbol, size_t bytes, size_t offset,
               enum cudaMemcpyKind kind, WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaMemset, void* to, int byte, size_t bytes);
WEFT_CUDA_CALL(cudaMemsetAsync, void* to, int byte, size_t bytes, WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaMemset2D, void* to, size_t pitch, int byte, size_t width, size_t height);

WEFT_CUDA_CALL(cudaStreamCreate, cudaStream_t* stream);
WEFT_CUDA_CALL(cudaStreamCreateWithFlags, cudaStream_t* stream, unsigned flags);
WEFT_CUDA_CALL(cudaStreamCreateWithPriority, cudaStream_t* stream, unsigned flags, int priority);
WEFT_CUDA_CALL(cudaDeviceGetStreamPriorityRange, int* least, int* greatest);
WEFT_CUDA_CALL(cudaStreamSetAttribute, cudaStream_t stream, cudaStreamAttrID attribute,
               const cudaStreamAttrValue* value);
WEFT_CUDA_CALL(cudaStreamDestroy, cudaStream_t stream);
WEFT_CUDA_CALL(cudaStreamSynchronize, cudaStream_t stream);
WEFT_CUDA_CALL(cudaStreamQuery, cudaStream_t stream);
WEFT_CUDA_CALL(cudaStreamWaitEvent, cudaStream_t stream, cudaEvent_t event, unsigned flags WEFT_CUDA_DEFAULT(0));
WEFT_CUDA_CALL(cudaStreamAttachMemAsync, cudaStream_t stream, void* address, size_t bytes WEFT_CUDA_DEFAULT(0),
               unsigned flags WEFT_CUDA_DEFAULT(cudaMemAttachSingle));
WEFT_CUDA_CALL(cudaStreamAddCallback, cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags);
WEFT_CUDA_CALL(cudaLaunchHostFunc, cudaStream_t stream, cudaHostFn_t function, void* data);

WEFT_CUDA_CALL(cudaEventCreate, cudaEvent_t* event);
WEFT_CUDA_CALL(cudaEventCreateWithFlags, cudaEvent_t* event, unsigned flags);
WEFT_CUDA_CALL(cudaEventDestroy, cudaEvent_t event);
WEFT_CUDA_CALL(cudaEventRecord, cudaEvent_t event, WEFT_CUDA_STREAM);
WEFT_CUDA_CALL(cudaEventQuery, cudaEvent_t event);
WEFT_CUDA_CALL(cudaEventSynchronize, cudaEvent_t event);
WEFT_CUDA_CALL(cudaEventElapsedTime, float* milliseconds, cudaEvent_t start, cudaEvent_t stop);

WEFT_CUDA_CALL(cudaStreamBeginCapture, cudaStream_t stream, enum cudaStreamCaptureMode mode);
WEFT_CUDA_CALL(cudaStreamEndCapture, cudaStream_t stream, cudaGraph_t* graph);
WEFT_CUDA_CALL(cudaStreamIsCapturing, cudaStream_t stream, enum cudaStreamCaptureStatus* status);

#define WEFT_CUDA_NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count
WEFT_CUDA_CALL(cudaGraphCreate, cudaGraph_t* graph, unsigned flags);
WEFT_CUDA_CALL(cudaGraphClone, cudaGraph_t* clone, cudaGraph_t graph);
WEFT_CUDA_CALL(cudaGraphGetNodes, cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
WEFT_CUDA_CALL(cudaGraphAddDependencies, cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
               const cudaGraphEdgeData* edges, size_t count);
WEFT_CUDA_CALL(cudaGraphAddEmptyNode, WEFT_CUDA_NEW_NODE);
WEFT_CUDA_CALL(cudaGraphAddKernelNode, WEFT_CUDA_NEW_NODE, const struct cudaKernelNodeParams* launch);
WEFT_CUDA_CALL(cudaGraphAddMemcpyNode, WEFT_CUDA_NEW_NODE, const struct cudaMemcpy3DParms* copy);
WEFT_CUDA_CALL(cudaGraphAddMemcpyNode1D, WEFT_CUDA_NEW_NODE, void* to, const void* from, size_t bytes,
               enum cudaMemcpyKind kind);
WEFT_CUDA_CALL(cudaGraphAddMemsetNode, WEFT_CUDA_NEW_NODE, const struct cudaMemsetParams* fill);
WEFT_CUDA_CALL(cudaGraphAddHostNode, WEFT_CUDA_NEW_NODE, const struct cudaHostNodeParams* call);
WEFT_CUDA_CALL(cudaGraphAddChildGraphNode, WEFT_CUDA_NEW_NODE, cudaGraph_t child);
WEFT_CUDA_CALL(cudaGraphAddMemAllocNode, WEFT_CUDA_NEW_NODE, struct cudaMemAllocNodeParams* allocation);
WEFT_CUDA_CALL(cudaGraphAddMemFreeNode, WEFT_CUDA_NEW_NODE, void* address);
WEFT_CUDA_CALL(cudaGraphKernelNodeSetParams, cudaGraphNode_t node, const struct cudaKernelNodeParams* launch);
WEFT_CUDA_CALL(cudaGraphExecKernelNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
               const struct cudaKernelNodeParams* launch);
WEFT_CUDA_CALL(cudaGraphExecUpdate, cudaGraphExec_t executable, cudaGraph_t graph,
               cudaGraphExecUpdateResultInfo* outcome);
WEFT_CUDA_CALL(cudaGraphUpload, cudaGraphExec_t executable, cudaStream_t stream);
WEFT_CUDA_CALL(cudaGraphInstantiateWithFlags, cudaGraphExec_t* executable, cudaGraph_t graph,
               unsigned long long flags WEFT_CUDA_DEFAULT(0));
WEFT_CUDA_CALL(cudaGraphInstantiate, cudaGraphExec_t* executable, cudaGraph_t graph,
               unsigned long long flags WEFT_CUDA_DEFAULT(0));
WEFT_CUDA_CALL(cudaGraphLaunch, cudaGraphExec_t executable, cudaStream_t stream);
WEFT_CUDA_CALL(cudaGraphDestroy, cudaGraph_t graph);
WEFT_CUDA_CALL(cudaGraphExecDestroy, cudaGraphExec_t executable);

WEFT_CUDA_CALL(cudaLaunchKernel, const void* kernel, dim3 blocks, dim3 threads, void** arguments, size_t shared_bytes,
               cudaStream_t stream);
WEFT_CUDA_CALL(cudaLaunchCooperativeKernel, const void* kernel, dim3 blocks, dim3 threads, void** arguments,
               size_t shared_bytes, cudaStream_t stream);
WEFT_CUDA_CALL(cudaLaunchKernelExC, const cudaLaunchConfig_t* configuration, const void* kernel, void** arguments);
WEFT_CUDA_CALL(cudaFuncGetAttributes, struct cudaFuncAttributes* attributes, const void* kernel);
WEFT_CUDA_CALL(cudaFuncSetAttribute, const void* kernel, enum cudaFuncAttribute attribute, int value);
WEFT_CUDA_CALL(cudaFuncSetCacheConfig, const void* kernel, enum cudaFuncCache preference);
WEFT_CUDA_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, const void* kernel, int threads,
               size_t shared_bytes);

#ifdef __cplusplus
}
#endif
