// The part of HIP that Weft uses, declared here so that building needs no ROCm.
//
// Tests compare every prototype and value with HIP's headers, and every symbol with its library.
#pragma once

#include <weft/contract/error.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace weft::runtime::backend {
struct Rows;
}  // namespace weft::runtime::backend

namespace weft::runtime::rocm {

/// HIP declares device pointers as `void*`, which is passed in the same way.
using DevicePointer = unsigned long long;
// NOLINTBEGIN(bugprone-forward-declaration-namespace): CUDA has the same names
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;
using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;
using GraphHandle = struct OpaqueGraph*;
using GraphExecHandle = struct OpaqueGraphExec*;
// NOLINTEND(bugprone-forward-declaration-namespace)

enum class Result : unsigned {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  deinitialized = 4,
  invalid_configuration = 9,
  no_device = 100,
  invalid_device = 101,
  ecc_uncorrectable = 214,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  launch_out_of_resources = 701,
  launch_timeout = 702,
  device_assert = 710,
  already_locked = 712,
  launch_failed = 719,
  not_supported = 801,
};

enum class FunctionAttribute : unsigned {
  max_threads_per_block = 0,
  shared_size_bytes = 1,
  local_size_bytes = 3,
  registers = 4
};
enum class PointerAttribute : unsigned { device_ordinal = 9 };
enum class RangeAttribute : unsigned { coherency = 100 };
enum class Advice : unsigned { coarse_grained = 100 };
enum class Coherency : unsigned { fine_grained = 0, coarse_grained = 1 };
enum class CaptureMode : unsigned { relaxed = 2 };
enum class CopyKind : unsigned { upload = 1, download = 2, copy = 3 };

/// `hipDeviceProp_tR0600`, with the fields that Weft does not read left unnamed.
struct Properties {
  char name[256];
  std::byte unread_0[32];
  std::size_t memory_bytes;
  std::size_t shared_bytes_per_block;
  std::byte unread_1[16];
  int max_threads_per_block;
  int max_block_size[3];
  std::byte unread_2[52];
  int multiprocessor_count;
  std::byte unread_3[768];
  char target_id[256];  ///< "gfx942:sramecc+:xnack-"
  std::byte unread_4[56];
};

/// Calls `X(member, symbol, result, parameters...)` for each function.
#define WEFT_HIP_FUNCTIONS(X) WEFT_HIP_5_FUNCTIONS(X) WEFT_HIP_6_FUNCTIONS(X)

#define WEFT_HIP_5_FUNCTIONS(X)                                                                                        \
  X(init, hipInit, Result, unsigned)                                                                                   \
  X(runtime_version, hipRuntimeGetVersion, Result, int*)                                                               \
  X(error_name, hipGetErrorName, const char*, Result)                                                                  \
  X(error_string, hipGetErrorString, const char*, Result)                                                              \
  X(device_count, hipGetDeviceCount, Result, int*)                                                                     \
  X(current_context, hipGetDevice, Result, int*)                                                                       \
  X(set_current_context, hipSetDevice, Result, int)                                                                    \
  X(finish_device, hipDeviceSynchronize, Result)                                                                       \
  X(allocate, hipMalloc, Result, DevicePointer*, std::size_t)                                                          \
  X(free, hipFree, Result, DevicePointer)                                                                              \
  X(allocate_pinned, hipHostMalloc, Result, void**, std::size_t, unsigned)                                             \
  X(free_pinned, hipHostFree, Result, void*)                                                                           \
  X(allocate_managed, hipMallocManaged, Result, void**, std::size_t, unsigned)                                         \
  X(advise, hipMemAdvise, Result, const void*, std::size_t, Advice, int)                                               \
  X(lock_pages, hipHostRegister, Result, void*, std::size_t, unsigned)                                                 \
  X(unlock_pages, hipHostUnregister, Result, void*)                                                                    \
  X(pointer_attribute, hipPointerGetAttribute, Result, void*, PointerAttribute, DevicePointer)                         \
  X(range_attribute, hipMemRangeGetAttribute, Result, void*, std::size_t, RangeAttribute, const void*, std::size_t)    \
  X(enable_peer, hipDeviceEnablePeerAccess, Result, int, unsigned)                                                     \
  X(copy_between_devices, hipMemcpyPeerAsync, Result, void*, int, const void*, int, std::size_t, StreamHandle)         \
  X(copy_pitched, hipMemcpy2DAsync, Result, void*, std::size_t, const void*, std::size_t, std::size_t, std::size_t,    \
    CopyKind, StreamHandle)                                                                                            \
  X(resident_groups, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, Result, int*, FunctionHandle, int,            \
    std::size_t)                                                                                                       \
  X(begin_capture, hipStreamBeginCapture, Result, StreamHandle, CaptureMode)                                           \
  X(end_capture, hipStreamEndCapture, Result, StreamHandle, GraphHandle*)                                              \
  X(instantiate_graph, hipGraphInstantiateWithFlags, Result, GraphExecHandle*, GraphHandle, unsigned long long)        \
  X(launch_graph, hipGraphLaunch, Result, GraphExecHandle, StreamHandle)                                               \
  X(destroy_graph, hipGraphDestroy, Result, GraphHandle)                                                               \
  X(destroy_graph_exec, hipGraphExecDestroy, Result, GraphExecHandle)                                                  \
  X(upload, hipMemcpyHtoDAsync, Result, DevicePointer, const void*, std::size_t, StreamHandle)                         \
  X(download, hipMemcpyDtoHAsync, Result, void*, DevicePointer, std::size_t, StreamHandle)                             \
  X(copy, hipMemcpyDtoDAsync, Result, DevicePointer, DevicePointer, std::size_t, StreamHandle)                         \
  X(fill_8, hipMemsetD8Async, Result, DevicePointer, unsigned char, std::size_t, StreamHandle)                         \
  X(fill_16, hipMemsetD16Async, Result, DevicePointer, unsigned short, std::size_t, StreamHandle)                      \
  X(fill_32, hipMemsetD32Async, Result, DevicePointer, int, std::size_t, StreamHandle)                                 \
  X(load_module, hipModuleLoadData, Result, ModuleHandle*, const void*)                                                \
  X(unload_module, hipModuleUnload, Result, ModuleHandle)                                                              \
  X(module_function, hipModuleGetFunction, Result, FunctionHandle*, ModuleHandle, const char*)                         \
  X(function_attribute, hipFuncGetAttribute, Result, int*, FunctionAttribute, FunctionHandle)                          \
  X(launch, hipModuleLaunchKernel, Result, FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, StreamHandle, void**, void**)                                                                            \
  X(stream_priorities, hipDeviceGetStreamPriorityRange, Result, int*, int*)                                            \
  X(create_stream, hipStreamCreateWithPriority, Result, StreamHandle*, unsigned, int)                                  \
  X(destroy_stream, hipStreamDestroy, Result, StreamHandle)                                                            \
  X(finish_stream, hipStreamSynchronize, Result, StreamHandle)                                                         \
  X(query_stream, hipStreamQuery, Result, StreamHandle)                                                                \
  X(stream_wait, hipStreamWaitEvent, Result, StreamHandle, EventHandle, unsigned)                                      \
  X(wait_for_value, hipStreamWaitValue32, Result, StreamHandle, void*, std::uint32_t, unsigned, std::uint32_t)         \
  X(create_event, hipEventCreateWithFlags, Result, EventHandle*, unsigned)                                             \
  X(destroy_event, hipEventDestroy, Result, EventHandle)                                                               \
  X(record_event, hipEventRecord, Result, EventHandle, StreamHandle)                                                   \
  X(wait_for_event, hipEventSynchronize, Result, EventHandle)                                                          \
  X(query_event, hipEventQuery, Result, EventHandle)                                                                   \
  X(elapsed_milliseconds, hipEventElapsedTime, Result, float*, EventHandle, EventHandle)

/// The functions that HIP 5.2 lacks or that changed in HIP 6. Without its suffix, hipGetDeviceProperties fills in the
/// structure of HIP 5.
#define WEFT_HIP_6_FUNCTIONS(X)                                                                                 \
  X(launch_cooperative, hipModuleLaunchCooperativeKernel, Result, FunctionHandle, unsigned, unsigned, unsigned, \
    unsigned, unsigned, unsigned, unsigned, StreamHandle, void**)                                               \
  X(device_properties, hipGetDevicePropertiesR0600, Result, Properties*, int)

struct Driver {
  using Result = rocm::Result;
  using ContextHandle = int;  ///< HIP has only a current device
  using StreamHandle = rocm::StreamHandle;
  using EventHandle = rocm::EventHandle;
  using GraphHandle = rocm::GraphHandle;
  using GraphExecHandle = rocm::GraphExecHandle;
  using FunctionAttribute = rocm::FunctionAttribute;
  using PointerAttribute = rocm::PointerAttribute;
  using CaptureMode = rocm::CaptureMode;

  static constexpr ContextHandle no_context = -1;
  static constexpr unsigned stream_non_blocking = 1;
  static constexpr unsigned event_default = 0;
  static constexpr unsigned pinned_default = 0;
  static constexpr unsigned pinned_coarse_grained = 0x80000000;
  static constexpr unsigned managed_for_all_streams = 1;
  static constexpr unsigned locked_for_all_devices = 1;
  static constexpr unsigned wait_for_at_least = 0;

  /// Loads HIP 7 or 6 without initialising it. Throws with the reason if it cannot.
  static Driver open();

  /// Returns a driver that no longer calls HIP. Its waits and releases succeed, and everything else fails.
  Driver closed() const;

  /// Returns HIP's description of an error, and the error's name.
  std::string explain(Result result) const;
  static errc code_of(Result result);

  Result copy_rows(const backend::Rows& rows, StreamHandle stream) const;
  Result copy_to_peer(DevicePointer to, int to_device, DevicePointer from, int from_device, std::size_t bytes,
                      StreamHandle stream) const;
  /// Makes the stream wait until a word of page-locked memory is at least `value`.
  Result wait_for_word(StreamHandle stream, std::uint32_t* word, std::uint32_t value) const;

#define WEFT_DECLARE(member, symbol, Returned, ...) \
  Returned (*member)(__VA_ARGS__) = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WEFT_HIP_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
  bool is_shared = false;  ///< the program had loaded HIP itself
};

}  // namespace weft::runtime::rocm
