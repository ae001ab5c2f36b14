// The API's functions that choose, describe and reset a device.
#include "runtime/cuda_api/allocations.hpp"
#include "runtime/cuda_api/nvidia.hpp"
#include "runtime/cuda_api/objects.hpp"

#include <algorithm>

namespace weft::runtime::cuda_api {
namespace {

/// The compute capability of any device that is not NVIDIA's. It is the one that `__CUDA_ARCH__` has by default.
constexpr int portable_major = 7, portable_minor = 5;

/// Asks NVIDIA's driver, which numbers the attributes as the runtime API does.
std::optional<int> ask_driver(Context& context, cudaDeviceAttr attribute) {
  int value = 0;
  if (nvidia_driver().device_attribute(&value, static_cast<cuda::DeviceAttribute>(attribute), card_of(context)) !=
      cuda::Result::success)
    return {};
  return value;
}

std::optional<int> attribute_of(Context& context, cudaDeviceAttr attribute) {
  // Kernels cannot follow the host's own pointers.
  if (attribute == cudaDevAttrPageableMemoryAccess) return 0;
  const target kind = context.device.target();
  if (kind == target::cuda) return ask_driver(context, attribute);
  const device_limits& limits = context.device.limits();
  const auto at_most = [](std::uint32_t own, std::uint32_t cudas) { return static_cast<int>(std::min(own, cudas)); };
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxThreadsPerMultiProcessor: return static_cast<int>(limits.max_group_threads);
    case cudaDevAttrMaxBlockDimX: return static_cast<int>(limits.max_group_size[0]);
    case cudaDevAttrMaxBlockDimY: return static_cast<int>(limits.max_group_size[1]);
    case cudaDevAttrMaxBlockDimZ: return at_most(limits.max_group_size[2], 64);
    case cudaDevAttrMaxGridDimX: return at_most(limits.max_groups[0], INT32_MAX);
    case cudaDevAttrMaxGridDimY: return at_most(limits.max_groups[1], 65535);
    case cudaDevAttrMaxGridDimZ: return at_most(limits.max_groups[2], 65535);
    case cudaDevAttrMaxSharedMemoryPerBlock: return at_most(limits.max_shared_bytes, 48 << 10);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return at_most(limits.max_shared_bytes, INT32_MAX);
    case cudaDevAttrMultiProcessorCount: return at_most(limits.compute_units, INT32_MAX);
    case cudaDevAttrTotalConstantMemory: return 64 << 10;
    case cudaDevAttrWarpSize: return 32;
    case cudaDevAttrMaxPitch: return INT32_MAX;
    case cudaDevAttrComputeCapabilityMajor: return portable_major;
    case cudaDevAttrComputeCapabilityMinor: return portable_minor;
    case cudaDevAttrComputeMode: return cudaComputeModeDefault;
    case cudaDevAttrTextureAlignment: return detail::abi::buffer_alignment;
    case cudaDevAttrTexturePitchAlignment: return 32;
    case cudaDevAttrMemoryPoolsSupported:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrMaxBlocksPerMultiprocessor:
    case cudaDevAttrStreamPrioritiesSupported: return 1;
    case cudaDevAttrManagedMemory: return has_managed_memory(context) ? 1 : 0;
    case cudaDevAttrCanMapHostMemory: return kind == target::rocm || has_managed_memory(context) ? 1 : 0;
    case cudaDevAttrIntegrated:
    case cudaDevAttrConcurrentManagedAccess: return kind == target::cpu ? 1 : 0;
    case cudaDevAttrCooperativeLaunch:
      return kind == target::cpu || kind == target::check || kind == target::rocm ? 1 : 0;
    default: return 0;  // The device does not say.
  }
}

}  // namespace
}  // namespace weft::runtime::cuda_api

using namespace weft;
using namespace weft::runtime::cuda_api;

cudaError_t cudaRuntimeGetVersion(int* version) {
  return answer([&] {
    require(version != nullptr);
    *version = CUDART_VERSION;
  });
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceCount(int* count) {
  return answer([&] {
    require(count != nullptr);
    *count = 0;
    *count = static_cast<int>(contexts().size());
  });
}

cudaError_t cudaGetDevice(int* device) {
  return answer([&] {
    require(device != nullptr);
    *device = current_context().ordinal;
  });
}

cudaError_t cudaSetDevice(int device) {
  return answer([&] { make_current(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return answer([&] {
    const std::optional<int> found = attribute_of(context_at(device), attribute);
    require(value != nullptr && found);
    *value = found.value_or(0);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return answer([&] {
    require(properties != nullptr);
    Context& context = context_at(device);
    const auto read = [&](int attribute) {
      return attribute_of(context, static_cast<cudaDeviceAttr>(attribute)).value_or(0);
    };
    *properties = {};
    context.device.model().copy(properties->name, sizeof properties->name - 1);
    properties->totalGlobalMem = context.device.limits().memory_bytes;
    for (int axis = 0; axis < 3; ++axis) {
      properties->maxThreadsDim[axis] = read(cudaDevAttrMaxBlockDimX + axis);
      properties->maxGridSize[axis] = read(cudaDevAttrMaxGridDimX + axis);
    }
#define WEFT_READ(type, member, attribute) properties->member = read(cudaDevAttr##attribute);
    WEFT_CUDA_PROPERTIES(WEFT_READ)
#undef WEFT_READ
  });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return answer([&] {
    require(free_bytes != nullptr && total_bytes != nullptr);
    const device& asked = current_context().device;
    *total_bytes = asked.limits().memory_bytes;
    *free_bytes = *total_bytes - std::min<std::size_t>(asked.memory().buffer_bytes, *total_bytes);
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return answer([&] {
    require(can_access != nullptr);
    context_at(device);
    context_at(peer);
    *can_access = 0;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  return answer([] { throw Refusal{cudaErrorPeerAccessUnsupported}; });
}

cudaError_t cudaDeviceDisablePeerAccess(int /*peer*/) {
  return answer([] { throw Refusal{cudaErrorPeerAccessNotEnabled}; });
}

// Without access to a peer, each of these attributes is 0 too.
cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr /*attribute*/, int device, int peer) {
  return cudaDeviceCanAccessPeer(value, device, peer);
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return answer([&] {
    require(value != nullptr);
    require(limit == cudaLimitStackSize || limit == cudaLimitMallocHeapSize, cudaErrorUnsupportedLimit);
    const device& asked = current_context().device;
    *value = limit == cudaLimitStackSize ? asked.stack_limit() : asked.heap_size();
  });
}

// Weft's frames and blocks have other sizes than nvcc's, so a limit is only ever raised.
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return answer([&] {
    if (limit == cudaLimitPersistingL2CacheSize) return;  // It is only a hint.
    require(limit == cudaLimitStackSize || limit == cudaLimitMallocHeapSize, cudaErrorUnsupportedLimit);
    const device& changed = current_context().device;
    if (limit == cudaLimitStackSize && value > changed.stack_limit()) changed.set_stack_limit(value);
    if (limit == cudaLimitMallocHeapSize && value > changed.heap_size()) changed.set_heap_size(value);
  });
}

// These are hints, which change no result.
cudaError_t cudaSetDeviceFlags(unsigned /*flags*/) {
  return answer([] { current_context(); });
}
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSetDeviceFlags(0); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*preference*/) { return cudaSetDeviceFlags(0); }
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*preference*/) { return cudaSetDeviceFlags(0); }

cudaError_t cudaDeviceSynchronize() {
  return answer([] { current_context().synchronise(); });
}

cudaError_t cudaDeviceReset() {
  forget_failure();
  cudaDeviceSynchronize();
  forget_failure();
  return answer([] {
    remove_objects_of(current_context());
    forget_graph_memory_of(current_context());
    free_all_of(current_context());
    reset_variables();
  });
}
