// The part of CUDA's driver API that Weft uses, declared here so that building needs no CUDA SDK.
//
// A test compares every prototype, symbol and value with cuda.h.
#pragma once

#include <weft/contract/error.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace weft::runtime::backend {
struct Rows;
}  // namespace weft::runtime::backend

namespace weft::runtime::cuda {

using DeviceHandle = int;
using DevicePointer = unsigned long long;
// NOLINTBEGIN(bugprone-forward-declaration-namespace): HIP has the same names
using ContextHandle = struct OpaqueContext*;
using LinkHandle = struct OpaqueLink*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;
using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;
using GraphHandle = struct OpaqueGraph*;
using GraphExecHandle = struct OpaqueGraphExec*;
using ArrayHandle = struct OpaqueArray*;
using MipmappedArrayHandle = struct OpaqueMipmappedArray*;
// NOLINTEND(bugprone-forward-declaration-namespace)

enum class Result : unsigned {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  no_device = 100,
  ecc_uncorrectable = 214,
  unsupported_ptx_version = 222,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  launch_out_of_resources = 701,
  launch_timeout = 702,
  context_is_destroyed = 709,
  device_assert = 710,
  already_locked = 712,
  hardware_stack_error = 714,
  illegal_instruction = 715,
  misaligned_address = 716,
  invalid_address_space = 717,
  invalid_pc = 718,
  launch_failed = 719,
  not_supported = 801,
};

enum class DeviceAttribute : unsigned {
  max_threads_per_block = 1,
  max_block_dim_x = 2,
  max_block_dim_y = 3,
  max_block_dim_z = 4,
  max_grid_dim_x = 5,
  max_grid_dim_y = 6,
  max_grid_dim_z = 7,
  max_shared_memory_per_block = 8,
  warp_size = 10,
  multiprocessor_count = 16,
  max_texture_2d_width = 22,
  max_texture_2d_height = 23,
  max_texture_3d_width = 24,
  max_texture_3d_height = 25,
  max_texture_3d_depth = 26,
  max_texture_layered_width = 27,
  max_texture_layered_height = 28,
  max_texture_layers = 29,
  max_texture_mipmapped_width = 73,
  max_texture_mipmapped_height = 74,
  compute_capability_major = 75,
  compute_capability_minor = 76,
  concurrent_managed_access = 89,
  max_shared_memory_per_block_optin = 97,
};

enum class FunctionAttribute : unsigned {
  max_threads_per_block = 0,
  shared_size_bytes = 1,
  local_size_bytes = 3,
  registers = 4,
  max_dynamic_shared_size_bytes = 8,
};

enum class JitInput : unsigned { ptx = 1 };
enum class JitOption : unsigned { error_log_buffer = 5, error_log_buffer_size_bytes = 6 };

enum class PointerAttribute : unsigned { is_managed = 8, device_ordinal = 9 };
enum class MemoryAdvice : unsigned;  // The runtime API has the same values.
struct MemoryLocation {
  static constexpr int device = 1, host = 2;

  int type, id;
};
enum class CaptureMode : unsigned { relaxed = 2 };
enum class MemoryType : unsigned { host = 1, device = 2, array = 3 };

/// `CUDA_MEMCPY2D`.
struct PitchedCopy {
  struct Side {
    std::size_t x, y;
    MemoryType type;
    const void* host;
    DevicePointer device;
    ArrayHandle array;
    std::size_t pitch;
  };

  Side from, to;
  std::size_t row_bytes, rows;
};

enum class ArrayFormat : unsigned {
  uint8 = 0x01,
  uint16 = 0x02,
  uint32 = 0x03,
  int8 = 0x08,
  int16 = 0x09,
  int32 = 0x0a,
  half = 0x10,
  single = 0x20,
};
enum class ResourceType : unsigned { array = 0, mipmapped_array = 1, linear = 2, pitched = 3 };
enum class AddressMode : unsigned { wrap = 0, clamp = 1, mirror = 2, border = 3 };
enum class FilterMode : unsigned { point = 0, linear = 1 };

/// `CUDA_ARRAY3D_DESCRIPTOR`.
struct ArrayDescription {
  static constexpr unsigned layered = 1, surface = 2;

  std::size_t width, height, depth;
  ArrayFormat format;
  unsigned channels, flags;
};

/// `CUDA_RESOURCE_DESC`. An array needs only its handle, and the `width` of linear memory counts bytes.
struct ResourceDescription {
  ResourceType type;
  void* memory;
  ArrayFormat format = ArrayFormat::uint8;
  unsigned channels = 0;
  std::size_t width = 0, height = 0, pitch = 0;
  int reserved[22] = {};
  unsigned flags = 0;
};

/// `CUDA_TEXTURE_DESC`.
struct SamplerDescription {
  static constexpr unsigned read_as_integer = 1, normalised_coordinates = 2, srgb = 0x10, exact_trilinear = 0x20;

  AddressMode address_modes[3];
  FilterMode filter;
  unsigned flags, max_anisotropy = 0;
  FilterMode level_filter;
  float level_bias = 0, min_level = 0, max_level;
  float border[4] = {};
  int reserved[12] = {};
};

struct ResourceViewDescription;

/// `CUDA_MEMCPY3D`.
struct BoxCopy {
  struct Side {
    std::size_t x_bytes = 0, y = 0, z = 0, level = 0;
    MemoryType type;
    void* host = nullptr;
    DevicePointer device = 0;
    ArrayHandle array = nullptr;
    void* reserved = nullptr;
    std::size_t pitch = 0, height = 0;
  };

  Side from, to;
  std::size_t row_bytes, height, depth;
};

struct TensorMap;
enum class TensorElement : unsigned { uint8 = 0, uint16 = 1, uint32 = 2, uint64 = 4 };
enum class TensorInterleave : unsigned { none = 0 };
enum class TensorSwizzle : unsigned { none = 0, bytes_32 = 1, bytes_64 = 2, bytes_128 = 3 };
enum class TensorPromotion : unsigned { bytes_256 = 3 };
enum class TensorFill : unsigned { zeros = 0 };

/// Calls `X(member, symbol, parameters...)` for each function. All return a `Result`.
#define WEFT_CUDA_FUNCTIONS(X)                                                                                       \
  X(init, cuInit, unsigned)                                                                                          \
  X(driver_version, cuDriverGetVersion, int*)                                                                        \
  X(error_name, cuGetErrorName, Result, const char**)                                                                \
  X(error_string, cuGetErrorString, Result, const char**)                                                            \
  X(device_count, cuDeviceGetCount, int*)                                                                            \
  X(device_at, cuDeviceGet, DeviceHandle*, int)                                                                      \
  X(device_name, cuDeviceGetName, char*, int, DeviceHandle)                                                          \
  X(device_memory, cuDeviceTotalMem_v2, std::size_t*, DeviceHandle)                                                  \
  X(device_attribute, cuDeviceGetAttribute, int*, DeviceAttribute, DeviceHandle)                                     \
  X(retain_primary_context, cuDevicePrimaryCtxRetain, ContextHandle*, DeviceHandle)                                  \
  X(current_context, cuCtxGetCurrent, ContextHandle*)                                                                \
  X(set_current_context, cuCtxSetCurrent, ContextHandle)                                                             \
  X(allocate, cuMemAlloc_v2, DevicePointer*, std::size_t)                                                            \
  X(free, cuMemFree_v2, DevicePointer)                                                                               \
  X(free_memory, cuMemGetInfo_v2, std::size_t*, std::size_t*)                                                        \
  X(allocate_pinned, cuMemHostAlloc, void**, std::size_t, unsigned)                                                  \
  X(free_pinned, cuMemFreeHost, void*)                                                                               \
  X(allocate_managed, cuMemAllocManaged, DevicePointer*, std::size_t, unsigned)                                      \
  X(lock_pages, cuMemHostRegister_v2, void*, std::size_t, unsigned)                                                  \
  X(unlock_pages, cuMemHostUnregister, void*)                                                                        \
  X(pointer_attribute, cuPointerGetAttribute, void*, PointerAttribute, DevicePointer)                                \
  X(enable_peer, cuCtxEnablePeerAccess, ContextHandle, unsigned)                                                     \
  X(copy_to_peer, cuMemcpyPeerAsync, DevicePointer, ContextHandle, DevicePointer, ContextHandle, std::size_t,        \
    StreamHandle)                                                                                                    \
  X(copy_pitched, cuMemcpy2DAsync_v2, const PitchedCopy*, StreamHandle)                                              \
  X(copy_box, cuMemcpy3DAsync_v2, const BoxCopy*, StreamHandle)                                                      \
  X(create_array, cuArray3DCreate_v2, ArrayHandle*, const ArrayDescription*)                                         \
  X(destroy_array, cuArrayDestroy, ArrayHandle)                                                                      \
  X(create_mipmapped_array, cuMipmappedArrayCreate, MipmappedArrayHandle*, const ArrayDescription*, unsigned)        \
  X(mipmap_level, cuMipmappedArrayGetLevel, ArrayHandle*, MipmappedArrayHandle, unsigned)                            \
  X(destroy_mipmapped_array, cuMipmappedArrayDestroy, MipmappedArrayHandle)                                          \
  X(create_texture_object, cuTexObjectCreate, unsigned long long*, const ResourceDescription*,                       \
    const SamplerDescription*, const ResourceViewDescription*)                                                       \
  X(destroy_texture_object, cuTexObjectDestroy, unsigned long long)                                                  \
  X(create_surface_object, cuSurfObjectCreate, unsigned long long*, const ResourceDescription*)                      \
  X(destroy_surface_object, cuSurfObjectDestroy, unsigned long long)                                                 \
  X(resident_groups, cuOccupancyMaxActiveBlocksPerMultiprocessor, int*, FunctionHandle, int, std::size_t)            \
  X(begin_capture, cuStreamBeginCapture_v2, StreamHandle, CaptureMode)                                               \
  X(end_capture, cuStreamEndCapture, StreamHandle, GraphHandle*)                                                     \
  X(instantiate_graph, cuGraphInstantiateWithFlags, GraphExecHandle*, GraphHandle, unsigned long long)               \
  X(launch_graph, cuGraphLaunch, GraphExecHandle, StreamHandle)                                                      \
  X(destroy_graph, cuGraphDestroy, GraphHandle)                                                                      \
  X(destroy_graph_exec, cuGraphExecDestroy, GraphExecHandle)                                                         \
  X(upload, cuMemcpyHtoDAsync_v2, DevicePointer, const void*, std::size_t, StreamHandle)                             \
  X(download, cuMemcpyDtoHAsync_v2, void*, DevicePointer, std::size_t, StreamHandle)                                 \
  X(copy, cuMemcpyDtoDAsync_v2, DevicePointer, DevicePointer, std::size_t, StreamHandle)                             \
  X(fill_8, cuMemsetD8Async, DevicePointer, unsigned char, std::size_t, StreamHandle)                                \
  X(fill_16, cuMemsetD16Async, DevicePointer, unsigned short, std::size_t, StreamHandle)                             \
  X(fill_32, cuMemsetD32Async, DevicePointer, unsigned, std::size_t, StreamHandle)                                   \
  X(load_module, cuModuleLoadDataEx, ModuleHandle*, const void*, unsigned, JitOption*, void**)                       \
  X(create_link, cuLinkCreate_v2, unsigned, JitOption*, void**, LinkHandle*)                                         \
  X(add_to_link, cuLinkAddData_v2, LinkHandle, JitInput, void*, std::size_t, const char*, unsigned, JitOption*,      \
    void**)                                                                                                          \
  X(complete_link, cuLinkComplete, LinkHandle, void**, std::size_t*)                                                 \
  X(destroy_link, cuLinkDestroy, LinkHandle)                                                                         \
  X(unload_module, cuModuleUnload, ModuleHandle)                                                                     \
  X(module_function, cuModuleGetFunction, FunctionHandle*, ModuleHandle, const char*)                                \
  X(function_attribute, cuFuncGetAttribute, int*, FunctionAttribute, FunctionHandle)                                 \
  X(set_function_attribute, cuFuncSetAttribute, FunctionHandle, FunctionAttribute, int)                              \
  X(launch, cuLaunchKernel, FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,    \
    StreamHandle, void**, void**)                                                                                    \
  X(launch_cooperative, cuLaunchCooperativeKernel, FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, unsigned, StreamHandle, void**)                                                                        \
  X(stream_priorities, cuCtxGetStreamPriorityRange, int*, int*)                                                      \
  X(create_stream, cuStreamCreateWithPriority, StreamHandle*, unsigned, int)                                         \
  X(destroy_stream, cuStreamDestroy_v2, StreamHandle)                                                                \
  X(finish_stream, cuStreamSynchronize, StreamHandle)                                                                \
  X(query_stream, cuStreamQuery, StreamHandle)                                                                       \
  X(stream_wait, cuStreamWaitEvent, StreamHandle, EventHandle, unsigned)                                             \
  X(create_event, cuEventCreate, EventHandle*, unsigned)                                                             \
  X(destroy_event, cuEventDestroy_v2, EventHandle)                                                                   \
  X(record_event, cuEventRecord, EventHandle, StreamHandle)                                                          \
  X(wait_for_event, cuEventSynchronize, EventHandle)                                                                 \
  X(query_event, cuEventQuery, EventHandle)                                                                          \
  /* Not its _v2, which only recent drivers have. */                                                                 \
  X(elapsed_milliseconds, cuEventElapsedTime, float*, EventHandle, EventHandle)

struct Driver {
  using Result = cuda::Result;
  using ContextHandle = cuda::ContextHandle;
  using StreamHandle = cuda::StreamHandle;
  using EventHandle = cuda::EventHandle;
  using GraphHandle = cuda::GraphHandle;
  using GraphExecHandle = cuda::GraphExecHandle;
  using FunctionAttribute = cuda::FunctionAttribute;
  using PointerAttribute = cuda::PointerAttribute;
  using CaptureMode = cuda::CaptureMode;

  static constexpr ContextHandle no_context = nullptr;
  static constexpr unsigned stream_non_blocking = 1;
  static constexpr unsigned event_default = 0;
  static constexpr unsigned pinned_default = 0;
  static constexpr unsigned pinned_and_mapped = 3;  ///< for all devices
  static constexpr unsigned locked_for_all_devices = 1;
  static constexpr unsigned managed_for_all_streams = 1;
  static constexpr unsigned wait_for_at_least = 0;

  /// Loads and initialises the driver. Throws with the reason if it cannot.
  static Driver open();

  /// Returns the driver's description of an error, and the error's name.
  std::string explain(Result result) const;
  static errc code_of(Result result);

  Result copy_rows(const backend::Rows& rows, StreamHandle stream) const;
  /// Makes the stream wait until a word of page-locked memory is at least `value`.
  Result wait_for_word(StreamHandle stream, std::uint32_t* word, std::uint32_t value) const;

#define WEFT_DECLARE(member, symbol, ...) \
  Result (*member)(__VA_ARGS__) = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WEFT_CUDA_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
  /// cuStreamWaitValue32_v2, from CUDA 11.7.
  Result (*wait_for_value)(StreamHandle, DevicePointer, std::uint32_t, unsigned) = nullptr;
  /// cuTensorMapEncodeTiled, which drivers before CUDA 12 lack.
  Result (*encode_tensor_map)(TensorMap*, TensorElement, std::uint32_t, void*, const std::uint64_t*,
                              const std::uint64_t*, const std::uint32_t*, const std::uint32_t*, TensorInterleave,
                              TensorSwizzle, TensorPromotion, TensorFill) = nullptr;
  /// cuTensorMapEncodeIm2col, which came with it.
  Result (*encode_im2col_map)(TensorMap*, TensorElement, std::uint32_t, void*, const std::uint64_t*,
                              const std::uint64_t*, const int*, const int*, std::uint32_t, std::uint32_t,
                              const std::uint32_t*, TensorInterleave, TensorSwizzle, TensorPromotion,
                              TensorFill) = nullptr;
  /// cuMemPrefetchAsync_v2 and cuMemAdvise_v2, from CUDA 12.2.
  Result (*prefetch)(DevicePointer, std::size_t, MemoryLocation, unsigned, StreamHandle) = nullptr;
  Result (*advise)(DevicePointer, std::size_t, MemoryAdvice, MemoryLocation) = nullptr;
  /// cuFuncGetParamInfo, from CUDA 12.4.
  Result (*parameter_info)(FunctionHandle, std::size_t, std::size_t*, std::size_t*) = nullptr;
};

}  // namespace weft::runtime::cuda
