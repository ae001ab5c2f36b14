// The types of wgpu-native 29 that Weft uses. Declaring them here lets Weft build without webgpu.h and wgpu.h; a test
// compares them with both. Members have the headers' names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft::runtime::wgpu {

inline constexpr std::uint32_t major_version = 29;

#define WEFT_WGPU_OBJECTS(X) \
  X(Adapter)                 \
  X(BindGroup)               \
  X(BindGroupLayout)         \
  X(Buffer)                  \
  X(CommandBuffer)           \
  X(CommandEncoder)          \
  X(ComputePassEncoder)      \
  X(ComputePipeline)         \
  X(Device)                  \
  X(Instance)                \
  X(PipelineLayout)          \
  X(QuerySet)                \
  X(Queue)                   \
  X(ShaderModule)
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define WEFT_DECLARE_OBJECT(Name) using Name = struct Name##Impl*;
WEFT_WGPU_OBJECTS(WEFT_DECLARE_OBJECT)
#undef WEFT_DECLARE_OBJECT

using Bool = std::uint32_t;
using Flags = std::uint64_t;

// NOLINTBEGIN(performance-enum-size): the headers fix the sizes
enum class AdapterType : std::uint32_t { discrete_gpu = 1, integrated_gpu, cpu, unknown };
enum class BufferBindingType : std::uint32_t { uniform = 2, storage, read_only_storage };
enum class CallbackMode : std::uint32_t { allow_spontaneous = 3 };
enum class DeviceLostReason : std::uint32_t {};
enum class ErrorType : std::uint32_t { validation = 2, out_of_memory };
enum class FeatureName : std::uint32_t {
  timestamp_query = 9,
  native_subgroup = 0x3'0021,
  timestamp_query_inside_passes = 0x3'0025
};
enum class MapAsyncStatus : std::uint32_t { success = 1 };
enum class QueryType : std::uint32_t { timestamp = 2 };
enum class QueueWorkDoneStatus : std::uint32_t { success = 1 };
enum class RequestDeviceStatus : std::uint32_t { success = 1 };
enum class Status : std::uint32_t { success = 1 };
enum class SType : std::uint32_t { shader_source_wgsl = 2, instance_extras = 0x3'0004 };
// NOLINTEND(performance-enum-size)

inline constexpr Flags map_read_usage = 1, copy_source_usage = 4, copy_destination_usage = 8, uniform_usage = 0x40,
                       storage_usage = 0x80, query_resolve_usage = 0x200;
inline constexpr Flags read_mode = 1, compute_stage = 4, no_runtime_checks = 0;
inline constexpr Flags primary_backends = 0x2d, discard_labels_flag = 4;

struct StringView {
  StringView() = default;
  StringView(std::string_view text) : data(text.data()), length(text.size()) {}
  std::string_view view() const {
    return data == nullptr ? "" : length == SIZE_MAX ? data : std::string_view(data, length);
  }

  const char* data = nullptr;
  std::size_t length = 0;
};

struct ChainedStruct {
  ChainedStruct* next;
  SType sType;
};

struct Future {
  std::uint64_t id;
};

template <class... Results> struct CallbackInfo {
  ChainedStruct* nextInChain = nullptr;
  CallbackMode mode = CallbackMode::allow_spontaneous;
  void (*callback)(Results..., StringView message, void* userdata1, void* userdata2) = nullptr;
  void *userdata1 = nullptr, *userdata2 = nullptr;
};
using BufferMapCallbackInfo = CallbackInfo<MapAsyncStatus>;
using DeviceLostCallbackInfo = CallbackInfo<const Device*, DeviceLostReason>;
using QueueWorkDoneCallbackInfo = CallbackInfo<QueueWorkDoneStatus>;
using RequestDeviceCallbackInfo = CallbackInfo<RequestDeviceStatus, Device>;

struct UncapturedErrorCallbackInfo {
  ChainedStruct* nextInChain = nullptr;
  void (*callback)(const Device*, ErrorType, StringView message, void* userdata1, void* userdata2) = nullptr;
  void *userdata1 = nullptr, *userdata2 = nullptr;
};

struct InstanceExtras {
  ChainedStruct chain = {nullptr, SType::instance_extras};
  Flags backends = 0, flags = 0;
  std::uint64_t unused[10] = {};
};

struct InstanceDescriptor {
  ChainedStruct* nextInChain = nullptr;
  std::uint64_t unused[3] = {};
};

struct InstanceEnumerateAdapterOptions {
  const ChainedStruct* nextInChain = nullptr;
  Flags backends = 0;
};

struct AdapterInfo {
  ChainedStruct* nextInChain = nullptr;
  StringView vendor, architecture, device, description;
  std::uint32_t backendType = 0;
  AdapterType adapterType = AdapterType::unknown;
  std::uint32_t vendorID = 0, deviceID = 0, subgroupMinSize = 0, subgroupMaxSize = 0;
};

struct Limits {
  ChainedStruct* nextInChain;
  std::uint32_t before_storage[11], maxStorageBuffersPerShaderStage, after_storage[2];
  std::uint64_t maxUniformBufferBindingSize, maxStorageBufferBindingSize;
  std::uint32_t before_buffer_size[3];
  std::uint64_t maxBufferSize;
  std::uint32_t before_compute[5], maxComputeWorkgroupStorageSize, maxComputeInvocationsPerWorkgroup;
  std::uint32_t maxComputeWorkgroupSizeX, maxComputeWorkgroupSizeY, maxComputeWorkgroupSizeZ;
  std::uint32_t maxComputeWorkgroupsPerDimension, maxImmediateSize;
};

struct QueueDescriptor {
  ChainedStruct* nextInChain = nullptr;
  StringView label = {};
};

struct DeviceDescriptor {
  ChainedStruct* nextInChain = nullptr;
  StringView label = {};
  std::size_t requiredFeatureCount = 0;
  const FeatureName* requiredFeatures = nullptr;
  const Limits* requiredLimits = nullptr;
  QueueDescriptor defaultQueue = {};
  DeviceLostCallbackInfo deviceLostCallbackInfo = {};
  UncapturedErrorCallbackInfo uncapturedErrorCallbackInfo = {};
};

struct BufferDescriptor {
  ChainedStruct* nextInChain = nullptr;
  StringView label = {};
  Flags usage = 0;
  std::uint64_t size = 0;
  Bool mappedAtCreation = 0;
};

struct ShaderSourceWGSL {
  ChainedStruct chain = {nullptr, SType::shader_source_wgsl};
  StringView code = {};
};

struct ShaderModuleDescriptor {
  ChainedStruct* nextInChain = nullptr;
  StringView label = {};
};

struct BufferBindingLayout {
  ChainedStruct* nextInChain = nullptr;
  BufferBindingType type = BufferBindingType::storage;
  Bool hasDynamicOffset = 0;
  std::uint64_t minBindingSize = 0;
};

struct BindGroupLayoutEntry {
  ChainedStruct* nextInChain = nullptr;
  std::uint32_t binding = 0;
  Flags visibility = compute_stage;
  std::uint32_t bindingArraySize = 0;
  BufferBindingLayout buffer = {};
  std::uint64_t unused[8] = {};
};

struct BindGroupLayoutDescriptor {
  ChainedStruct* nextInChain = nullptr;
  StringView label = {};
  std::size_t entryCount = 0;
  const BindGroupLayoutEntry* entries = nullptr;
};

struct PipelineLayoutDescriptor {
  ChainedStruct* nextInChain = nullptr;
  StringView label = {};
  std::size_t bindGroupLayoutCount = 0;
  const BindGroupLayout* bindGroupLayouts = nullptr;
  std::uint32_t immediateSize = 0;
};

struct ComputeState {
  ChainedStruct* nextInChain = nullptr;
  ShaderModule module = nullptr;
  StringView entryPoint = {};
  std::uint64_t unused[2] = {};
};

struct ComputePipelineDescriptor {
  ChainedStruct* nextInChain = nullptr;
  StringView label = {};
  PipelineLayout layout = nullptr;
  ComputeState compute = {};
};

struct BindGroupEntry {
  ChainedStruct* nextInChain = nullptr;
  std::uint32_t binding = 0;
  Buffer buffer = nullptr;
  std::uint64_t offset = 0, size = 0;
  std::uint64_t unused[2] = {};
};

struct BindGroupDescriptor {
  ChainedStruct* nextInChain = nullptr;
  StringView label = {};
  BindGroupLayout layout = nullptr;
  std::size_t entryCount = 0;
  const BindGroupEntry* entries = nullptr;
};

struct QuerySetDescriptor {
  ChainedStruct* nextInChain = nullptr;
  StringView label = {};
  QueryType type = QueryType::timestamp;
  std::uint32_t count = 0;
};

struct PassTimestampWrites {
  ChainedStruct* nextInChain = nullptr;
  QuerySet querySet = nullptr;
  std::uint32_t beginningOfPassWriteIndex = UINT32_MAX, endOfPassWriteIndex = UINT32_MAX;
};

struct ComputePassDescriptor {
  ChainedStruct* nextInChain = nullptr;
  StringView label = {};
  const PassTimestampWrites* timestampWrites = nullptr;
};

struct CommandEncoderDescriptor;
struct CommandBufferDescriptor;

}  // namespace weft::runtime::wgpu
