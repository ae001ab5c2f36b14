// The types and constants of CUDA's runtime API, with the values that CUDA documents.
#pragma once
#pragma GCC system_header

#include "vector_types.h"

#include <stddef.h>

/// Calls `X(name, value, description)` for each error.
#define WEFT_CUDA_ERRORS(X)                                                                    \
  X(cudaSuccess, 0, "no error")                                                                \
  X(cudaErrorInvalidValue, 1, "invalid argument")                                              \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                                             \
  X(cudaErrorInitializationError, 3, "initialization error")                                   \
  X(cudaErrorCudartUnloading, 4, "the runtime is shutting down")                               \
  X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                        \
  X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                                  \
  X(cudaErrorInvalidSymbol, 13, "invalid device symbol")                                       \
  X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")                               \
  X(cudaErrorInvalidChannelDescriptor, 20, "invalid channel descriptor")                       \
  X(cudaErrorInvalidMemcpyDirection, 21, "invalid direction of a copy")                        \
  X(cudaErrorInvalidFilterSetting, 26, "only a texture that gives floats can be filtered")     \
  X(cudaErrorInvalidNormSetting, 27, "only 8 or 16 bits can be read as a fraction")            \
  X(cudaErrorInsufficientDriver, 35, "the driver is too old")                                  \
  X(cudaErrorMissingConfiguration, 52, "a kernel was called without a configuration")          \
  X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                             \
  X(cudaErrorNoDevice, 100, "no device was found")                                             \
  X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                     \
  X(cudaErrorNoKernelImageForDevice, 209, "the kernel has no code for this device")            \
  X(cudaErrorUnsupportedLimit, 215, "this limit is not supported")                             \
  X(cudaErrorPeerAccessUnsupported, 217, "these devices cannot access each other's memory")    \
  X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                            \
  X(cudaErrorIllegalState, 401, "the operation is not possible in this state")                 \
  X(cudaErrorNotReady, 600, "device not ready")                                                \
  X(cudaErrorIllegalAddress, 700, "an illegal address was accessed")                           \
  X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch")             \
  X(cudaErrorLaunchTimeout, 702, "the launch timed out")                                       \
  X(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")                  \
  X(cudaErrorPeerAccessNotEnabled, 705, "peer access is not enabled")                          \
  X(cudaErrorAssert, 710, "device-side assert triggered")                                      \
  X(cudaErrorHostMemoryAlreadyRegistered, 712, "the range is already registered")              \
  X(cudaErrorHostMemoryNotRegistered, 713, "the range is not registered")                      \
  X(cudaErrorLaunchFailure, 719, "unspecified launch failure")                                 \
  X(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")          \
  X(cudaErrorNotSupported, 801, "operation not supported")                                     \
  X(cudaErrorStreamCaptureUnsupported, 900, "the operation is not permitted during a capture") \
  X(cudaErrorGraphExecUpdateFailure, 910, "the graph differs too much for an update")          \
  X(cudaErrorUnknown, 999, "unknown error")

typedef enum cudaError {
#define WEFT_ENUMERATOR(name, value, description) name = (value),
  WEFT_CUDA_ERRORS(WEFT_ENUMERATOR)
#undef WEFT_ENUMERATOR
} cudaError_t;

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef struct cudaArray* cudaArray_t;
typedef const struct cudaArray* cudaArray_const_t;
typedef void (*cudaHostFn_t)(void* data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void* data);

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaCpuDeviceId (-1)

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceMapHost 8

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaMemoryAdvise {
  cudaMemAdviseSetReadMostly = 1,
  cudaMemAdviseUnsetReadMostly,
  cudaMemAdviseSetPreferredLocation,
  cudaMemAdviseUnsetPreferredLocation,
  cudaMemAdviseSetAccessedBy,
  cudaMemAdviseUnsetAccessedBy
};
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice, cudaMemLocationTypeHost };
enum cudaComputeMode {
  cudaComputeModeDefault,
  cudaComputeModeExclusive,
  cudaComputeModeProhibited,
  cudaComputeModeExclusiveProcess
};
enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual
};
enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte
};
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout = 9
};
enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1 = 0,
  cudaSharedmemCarveoutMaxShared = 100
};
enum cudaLimit {
  cudaLimitStackSize,
  cudaLimitPrintfFifoSize,
  cudaLimitMallocHeapSize,
  cudaLimitPersistingL2CacheSize = 6
};
enum cudaDeviceP2PAttr {
  cudaDevP2PAttrPerformanceRank = 1,
  cudaDevP2PAttrAccessSupported,
  cudaDevP2PAttrNativeAtomicSupported
};
enum cudaAccessProperty { cudaAccessPropertyNormal, cudaAccessPropertyStreaming, cudaAccessPropertyPersisting };
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeThreadLocal,
  cudaStreamCaptureModeRelaxed
};
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive };

enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock = 1,
  cudaDevAttrMaxBlockDimX = 2,
  cudaDevAttrMaxBlockDimY = 3,
  cudaDevAttrMaxBlockDimZ = 4,
  cudaDevAttrMaxGridDimX = 5,
  cudaDevAttrMaxGridDimY = 6,
  cudaDevAttrMaxGridDimZ = 7,
  cudaDevAttrMaxSharedMemoryPerBlock = 8,
  cudaDevAttrTotalConstantMemory = 9,
  cudaDevAttrWarpSize = 10,
  cudaDevAttrMaxPitch = 11,
  cudaDevAttrMaxRegistersPerBlock = 12,
  cudaDevAttrClockRate = 13,
  cudaDevAttrTextureAlignment = 14,
  cudaDevAttrGpuOverlap = 15,
  cudaDevAttrMultiProcessorCount = 16,
  cudaDevAttrKernelExecTimeout = 17,
  cudaDevAttrIntegrated = 18,
  cudaDevAttrCanMapHostMemory = 19,
  cudaDevAttrComputeMode = 20,
  cudaDevAttrConcurrentKernels = 31,
  cudaDevAttrEccEnabled = 32,
  cudaDevAttrPciBusId = 33,
  cudaDevAttrPciDeviceId = 34,
  cudaDevAttrTccDriver = 35,
  cudaDevAttrMemoryClockRate = 36,
  cudaDevAttrGlobalMemoryBusWidth = 37,
  cudaDevAttrL2CacheSize = 38,
  cudaDevAttrMaxThreadsPerMultiProcessor = 39,
  cudaDevAttrAsyncEngineCount = 40,
  cudaDevAttrUnifiedAddressing = 41,
  cudaDevAttrPciDomainId = 50,
  cudaDevAttrTexturePitchAlignment = 51,
  cudaDevAttrComputeCapabilityMajor = 75,
  cudaDevAttrComputeCapabilityMinor = 76,
  cudaDevAttrStreamPrioritiesSupported = 78,
  cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81,
  cudaDevAttrMaxRegistersPerMultiprocessor = 82,
  cudaDevAttrManagedMemory = 83,
  cudaDevAttrHostNativeAtomicSupported = 86,
  cudaDevAttrSingleToDoublePrecisionPerfRatio = 87,
  cudaDevAttrPageableMemoryAccess = 88,
  cudaDevAttrConcurrentManagedAccess = 89,
  cudaDevAttrCooperativeLaunch = 95,
  cudaDevAttrMaxSharedMemoryPerBlockOptin = 97,
  cudaDevAttrMaxBlocksPerMultiprocessor = 106,
  cudaDevAttrMaxPersistingL2CacheSize = 108,
  cudaDevAttrMaxAccessPolicyWindowSize = 109,
  cudaDevAttrMemoryPoolsSupported = 115
};

/// Calls `X(type, member, attribute)` for each property that is also an attribute.
#define WEFT_CUDA_PROPERTIES(X)                                           \
  X(size_t, sharedMemPerBlock, MaxSharedMemoryPerBlock)                   \
  X(size_t, sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin)         \
  X(size_t, sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor) \
  X(size_t, totalConstMem, TotalConstantMemory)                           \
  X(size_t, memPitch, MaxPitch)                                           \
  X(size_t, textureAlignment, TextureAlignment)                           \
  X(size_t, texturePitchAlignment, TexturePitchAlignment)                 \
  X(int, regsPerBlock, MaxRegistersPerBlock)                              \
  X(int, regsPerMultiprocessor, MaxRegistersPerMultiprocessor)            \
  X(int, warpSize, WarpSize)                                              \
  X(int, maxThreadsPerBlock, MaxThreadsPerBlock)                          \
  X(int, maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor)        \
  X(int, maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor)          \
  X(int, multiProcessorCount, MultiProcessorCount)                        \
  X(int, major, ComputeCapabilityMajor)                                   \
  X(int, minor, ComputeCapabilityMinor)                                   \
  X(int, clockRate, ClockRate)                                            \
  X(int, memoryClockRate, MemoryClockRate)                                \
  X(int, memoryBusWidth, GlobalMemoryBusWidth)                            \
  X(int, l2CacheSize, L2CacheSize)                                        \
  X(int, persistingL2CacheMaxSize, MaxPersistingL2CacheSize)              \
  X(int, accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize)            \
  X(int, deviceOverlap, GpuOverlap)                                       \
  X(int, asyncEngineCount, AsyncEngineCount)                              \
  X(int, kernelExecTimeoutEnabled, KernelExecTimeout)                     \
  X(int, integrated, Integrated)                                          \
  X(int, canMapHostMemory, CanMapHostMemory)                              \
  X(int, computeMode, ComputeMode)                                        \
  X(int, concurrentKernels, ConcurrentKernels)                            \
  X(int, ECCEnabled, EccEnabled)                                          \
  X(int, pciBusID, PciBusId)                                              \
  X(int, pciDeviceID, PciDeviceId)                                        \
  X(int, pciDomainID, PciDomainId)                                        \
  X(int, tccDriver, TccDriver)                                            \
  X(int, unifiedAddressing, UnifiedAddressing)                            \
  X(int, streamPrioritiesSupported, StreamPrioritiesSupported)            \
  X(int, managedMemory, ManagedMemory)                                    \
  X(int, pageableMemoryAccess, PageableMemoryAccess)                      \
  X(int, concurrentManagedAccess, ConcurrentManagedAccess)                \
  X(int, cooperativeLaunch, CooperativeLaunch)                            \
  X(int, memoryPoolsSupported, MemoryPoolsSupported)

/// A member that the device does not report is 0.
struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem;
  int maxThreadsDim[3], maxGridSize[3];
#define WEFT_MEMBER(type, member, attribute) type member;
  WEFT_CUDA_PROPERTIES(WEFT_MEMBER)
#undef WEFT_MEMBER
};

struct cudaFuncAttributes {
  size_t sharedSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};

struct cudaPointerAttributes {
  enum cudaMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
};

struct cudaMemLocation {
  enum cudaMemLocationType type;
  int id;
};

struct cudaAccessPolicyWindow {
  void* base_ptr;
  size_t num_bytes;
  float hitRatio;
  enum cudaAccessProperty hitProp, missProp;
};

typedef enum cudaLaunchAttributeID {
  cudaLaunchAttributeAccessPolicyWindow = 1,
  cudaLaunchAttributeCooperative = 2
} cudaLaunchAttributeID,
    cudaStreamAttrID;
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow

typedef union cudaLaunchAttributeValue {
  struct cudaAccessPolicyWindow accessPolicyWindow;
  int cooperative;
} cudaLaunchAttributeValue, cudaStreamAttrValue;

typedef struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  cudaLaunchAttributeValue val;
} cudaLaunchAttribute;

typedef struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
} cudaLaunchConfig_t;

struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  struct cudaPos srcPos;
  struct cudaPitchedPtr srcPtr;
  cudaArray_t dstArray;
  struct cudaPos dstPos;
  struct cudaPitchedPtr dstPtr;
  struct cudaExtent extent;
  enum cudaMemcpyKind kind;
};

typedef enum cudaDataType_t {
  CUDA_R_32F = 0,
  CUDA_R_64F = 1,
  CUDA_R_16F = 2,
  CUDA_R_8I = 3,
  CUDA_C_32F = 4,
  CUDA_C_64F = 5,
  CUDA_R_32I = 10,
  CUDA_R_16BF = 14
} cudaDataType,
    cudaDataType_t;

// Helper libraries test these to learn which headers have been included.
#define __DRIVER_TYPES_H__
