// The functions of wgpu-native that Weft calls, and a way to survive its panics.
#pragma once

#include "runtime/backends/webgpu/native_types.hpp"

#include <string>

/// Calls `X(symbol, Result, Parameters...)` for each function.
#define WEFT_WGPU_FUNCTIONS(X)                                                                                       \
  X(wgpuGetVersion, std::uint32_t)                                                                                   \
  X(wgpuCreateInstance, Instance, const InstanceDescriptor*)                                                         \
  X(wgpuInstanceEnumerateAdapters, std::size_t, Instance, const InstanceEnumerateAdapterOptions*, Adapter*)          \
  X(wgpuAdapterGetInfo, Status, Adapter, AdapterInfo*)                                                               \
  X(wgpuAdapterInfoFreeMembers, void, AdapterInfo)                                                                   \
  X(wgpuAdapterGetLimits, Status, Adapter, Limits*)                                                                  \
  X(wgpuAdapterHasFeature, Bool, Adapter, FeatureName)                                                               \
  X(wgpuAdapterRequestDevice, Future, Adapter, const DeviceDescriptor*, RequestDeviceCallbackInfo)                   \
  X(wgpuDeviceHasFeature, Bool, Device, FeatureName)                                                                 \
  X(wgpuDeviceGetQueue, Queue, Device)                                                                               \
  X(wgpuDevicePoll, Bool, Device, Bool, const std::uint64_t*)                                                        \
  X(wgpuDeviceRelease, void, Device)                                                                                 \
  X(wgpuDeviceCreateBuffer, Buffer, Device, const BufferDescriptor*)                                                 \
  X(wgpuBufferMapAsync, Future, Buffer, Flags, std::size_t, std::size_t, BufferMapCallbackInfo)                      \
  X(wgpuBufferGetConstMappedRange, const void*, Buffer, std::size_t, std::size_t)                                    \
  X(wgpuBufferUnmap, void, Buffer)                                                                                   \
  X(wgpuBufferDestroy, void, Buffer)                                                                                 \
  X(wgpuBufferRelease, void, Buffer)                                                                                 \
  X(wgpuDeviceCreateShaderModuleTrusted, ShaderModule, Device, const ShaderModuleDescriptor*, Flags)                 \
  X(wgpuShaderModuleRelease, void, ShaderModule)                                                                     \
  X(wgpuDeviceCreateBindGroupLayout, BindGroupLayout, Device, const BindGroupLayoutDescriptor*)                      \
  X(wgpuBindGroupLayoutRelease, void, BindGroupLayout)                                                               \
  X(wgpuDeviceCreatePipelineLayout, PipelineLayout, Device, const PipelineLayoutDescriptor*)                         \
  X(wgpuPipelineLayoutRelease, void, PipelineLayout)                                                                 \
  X(wgpuDeviceCreateComputePipeline, ComputePipeline, Device, const ComputePipelineDescriptor*)                      \
  X(wgpuComputePipelineRelease, void, ComputePipeline)                                                               \
  X(wgpuDeviceCreateBindGroup, BindGroup, Device, const BindGroupDescriptor*)                                        \
  X(wgpuBindGroupRelease, void, BindGroup)                                                                           \
  X(wgpuDeviceCreateQuerySet, QuerySet, Device, const QuerySetDescriptor*)                                           \
  X(wgpuQuerySetRelease, void, QuerySet)                                                                             \
  X(wgpuDeviceCreateCommandEncoder, CommandEncoder, Device, const CommandEncoderDescriptor*)                         \
  X(wgpuCommandEncoderCopyBufferToBuffer, void, CommandEncoder, Buffer, std::uint64_t, Buffer, std::uint64_t,        \
    std::uint64_t)                                                                                                   \
  X(wgpuCommandEncoderClearBuffer, void, CommandEncoder, Buffer, std::uint64_t, std::uint64_t)                       \
  X(wgpuCommandEncoderResolveQuerySet, void, CommandEncoder, QuerySet, std::uint32_t, std::uint32_t, Buffer,         \
    std::uint64_t)                                                                                                   \
  X(wgpuCommandEncoderBeginComputePass, ComputePassEncoder, CommandEncoder, const ComputePassDescriptor*)            \
  X(wgpuCommandEncoderFinish, CommandBuffer, CommandEncoder, const CommandBufferDescriptor*)                         \
  X(wgpuCommandEncoderRelease, void, CommandEncoder)                                                                 \
  X(wgpuCommandBufferRelease, void, CommandBuffer)                                                                   \
  X(wgpuComputePassEncoderSetPipeline, void, ComputePassEncoder, ComputePipeline)                                    \
  X(wgpuComputePassEncoderSetBindGroup, void, ComputePassEncoder, std::uint32_t, BindGroup, std::size_t,             \
    const std::uint32_t*)                                                                                            \
  X(wgpuComputePassEncoderDispatchWorkgroups, void, ComputePassEncoder, std::uint32_t, std::uint32_t, std::uint32_t) \
  X(wgpuComputePassEncoderWriteTimestamp, void, ComputePassEncoder, QuerySet, std::uint32_t)                         \
  X(wgpuComputePassEncoderEnd, void, ComputePassEncoder)                                                             \
  X(wgpuComputePassEncoderRelease, void, ComputePassEncoder)                                                         \
  X(wgpuQueueGetTimestampPeriod, float, Queue)                                                                       \
  X(wgpuQueueWriteBuffer, void, Queue, Buffer, std::uint64_t, const void*, std::size_t)                              \
  X(wgpuQueueSubmit, void, Queue, std::size_t, const CommandBuffer*)                                                 \
  X(wgpuQueueOnSubmittedWorkDone, Future, Queue, QueueWorkDoneCallbackInfo)                                          \
  X(wgpuQueueRelease, void, Queue)

namespace weft::runtime::wgpu {

struct Api {
  /// Opens the library that WEFT_WEBGPU_LIBRARY names, or else one with a usual name. Throws if there is none.
  static Api open();

#define WEFT_DECLARE_FUNCTION(symbol, Result, ...) Result (*symbol)(__VA_ARGS__) = nullptr;
  WEFT_WGPU_FUNCTIONS(WEFT_DECLARE_FUNCTION)
#undef WEFT_DECLARE_FUNCTION

  bool is_shared = false;  ///< the program had loaded the library itself
};

/// What went wrong during some calls. wgpu-native reports an error on the thread that caused it, before it returns.
struct Problem {
  enum class Kind : std::uint8_t { none, invalid, out_of_memory, lost, panic };

  explicit operator bool() const { return kind != Kind::none; }

  Kind kind = Kind::none;
  std::string message;
};

/// Records a problem for this thread's `attempt`, unless it has one. For the library's callbacks.
void note_problem(Problem::Kind kind, std::string_view message) noexcept;
/// Returns whether this thread's `attempt` has met a problem so far.
bool has_problem();

Problem attempt(void (*calls)(const void*), const void* state);

/// Runs `calls`, and returns their first problem. A panic leaves `calls` by a jump, so it must have no variable with a
/// destructor. After a panic, the objects that `calls` used must not be used again, or even released.
template <class Calls> Problem attempt(const Calls& calls) {
  return attempt([](const void* state) { (*static_cast<const Calls*>(state))(); }, &calls);
}

}  // namespace weft::runtime::wgpu
