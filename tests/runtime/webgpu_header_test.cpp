// Compares the runtime's own declarations of wgpu-native with its headers.
#include "runtime/backends/webgpu/native_api.hpp"

#include "tests/runtime/official_types.hpp"

#include <gtest/gtest.h>

#if __has_include(<wgpu.h>)

#include <wgpu.h>

#include <algorithm>

/// Calls `X(Name, members...)` for each structure, with the members that Weft uses.
#define WEFT_STRUCTURES(X)                                                                                            \
  X(StringView, AT(data), AT(length))                                                                                 \
  X(ChainedStruct, AT(next), AT(sType))                                                                               \
  X(Future, AT(id))                                                                                                   \
  X(BufferMapCallbackInfo, AT(mode), AT(callback), AT(userdata1))                                                     \
  X(DeviceLostCallbackInfo, AT(mode), AT(callback), AT(userdata1))                                                    \
  X(QueueWorkDoneCallbackInfo, AT(mode), AT(callback), AT(userdata1))                                                 \
  X(RequestDeviceCallbackInfo, AT(mode), AT(callback), AT(userdata1))                                                 \
  X(UncapturedErrorCallbackInfo, AT(callback))                                                                        \
  X(InstanceExtras, AT(chain), AT(backends), AT(flags))                                                               \
  X(InstanceDescriptor, AT(nextInChain))                                                                              \
  X(InstanceEnumerateAdapterOptions, AT(backends))                                                                    \
  X(AdapterInfo, AT(vendor), AT(device), AT(description), AT(adapterType), AT(vendorID), AT(deviceID))                \
  X(Limits, AT(maxStorageBuffersPerShaderStage), AT(maxUniformBufferBindingSize), AT(maxStorageBufferBindingSize),    \
    AT(maxBufferSize), AT(maxComputeWorkgroupStorageSize), AT(maxComputeInvocationsPerWorkgroup),                     \
    AT(maxComputeWorkgroupSizeX), AT(maxComputeWorkgroupSizeY), AT(maxComputeWorkgroupSizeZ), AT(maxImmediateSize))   \
  X(DeviceDescriptor, AT(requiredFeatureCount), AT(requiredFeatures), AT(requiredLimits), AT(deviceLostCallbackInfo), \
    AT(uncapturedErrorCallbackInfo))                                                                                  \
  X(BufferDescriptor, AT(usage), AT(size))                                                                            \
  X(ShaderSourceWGSL, AT(chain), AT(code))                                                                            \
  X(ShaderModuleDescriptor, AT(nextInChain))                                                                          \
  X(BufferBindingLayout, AT(type), AT(hasDynamicOffset))                                                              \
  X(BindGroupLayoutEntry, AT(binding), AT(visibility), AT(buffer))                                                    \
  X(BindGroupLayoutDescriptor, AT(entryCount), AT(entries))                                                           \
  X(PipelineLayoutDescriptor, AT(bindGroupLayoutCount), AT(bindGroupLayouts))                                         \
  X(ComputeState, AT(module), AT(entryPoint))                                                                         \
  X(ComputePipelineDescriptor, AT(layout), AT(compute))                                                               \
  X(BindGroupEntry, AT(binding), AT(buffer), AT(offset), AT(size))                                                    \
  X(BindGroupDescriptor, AT(layout), AT(entryCount), AT(entries))                                                     \
  X(QuerySetDescriptor, AT(type), AT(count))                                                                          \
  X(PassTimestampWrites, AT(querySet), AT(beginningOfPassWriteIndex), AT(endOfPassWriteIndex))                        \
  X(ComputePassDescriptor, AT(timestampWrites))

namespace weft::runtime {

#define WEFT_PAIR(Name, ...) \
  template <> struct Official<wgpu::Name> : std::type_identity<WGPU##Name> {};
WEFT_WGPU_OBJECTS(WEFT_PAIR)
WEFT_STRUCTURES(WEFT_PAIR)
WEFT_PAIR(CommandBufferDescriptor)
WEFT_PAIR(CommandEncoderDescriptor)
WEFT_PAIR(AdapterType)
WEFT_PAIR(BufferBindingType)
WEFT_PAIR(CallbackMode)
WEFT_PAIR(DeviceLostReason)
WEFT_PAIR(ErrorType)
WEFT_PAIR(FeatureName)
WEFT_PAIR(MapAsyncStatus)
WEFT_PAIR(QueryType)
WEFT_PAIR(QueueWorkDoneStatus)
WEFT_PAIR(RequestDeviceStatus)
WEFT_PAIR(Status)
WEFT_PAIR(SType)

}  // namespace weft::runtime

namespace weft::runtime::wgpu {
namespace {

TEST(WgpuHeaders, HaveTheSamePrototypes) {
#define WEFT_EXPECT_PROTOTYPE(symbol, ...) \
  EXPECT_TRUE((std::is_same_v<OfficialType<decltype(Api::symbol)>, decltype(&(symbol))>)) << #symbol;
  WEFT_WGPU_FUNCTIONS(WEFT_EXPECT_PROTOTYPE)
}

TEST(WgpuHeaders, HaveTheSameLayouts) {
#define AT(member)                                       \
  (offsetof(Ours, member) == offsetof(Theirs, member) && \
   std::is_same_v<OfficialType<decltype(Ours::member)>, decltype(Theirs::member)>)
#define WEFT_EXPECT_LAYOUT(Name, ...)                                           \
  {                                                                             \
    using Ours = Name;                                                          \
    using Theirs = WGPU##Name;                                                  \
    EXPECT_TRUE(sizeof(Ours) == sizeof(Theirs) && all({__VA_ARGS__})) << #Name; \
  }
  const auto all = [](std::initializer_list<bool> facts) { return std::ranges::count(facts, false) == 0; };
  WEFT_STRUCTURES(WEFT_EXPECT_LAYOUT)
}

TEST(WgpuHeaders, HaveTheSameValues) {
  expect_value(AdapterType::discrete_gpu, WGPUAdapterType_DiscreteGPU);
  expect_value(AdapterType::cpu, WGPUAdapterType_CPU);
  expect_value(BufferBindingType::uniform, WGPUBufferBindingType_Uniform);
  expect_value(BufferBindingType::storage, WGPUBufferBindingType_Storage);
  expect_value(BufferBindingType::read_only_storage, WGPUBufferBindingType_ReadOnlyStorage);
  expect_value(CallbackMode::allow_spontaneous, WGPUCallbackMode_AllowSpontaneous);
  expect_value(ErrorType::out_of_memory, WGPUErrorType_OutOfMemory);
  expect_value(FeatureName::timestamp_query, WGPUFeatureName_TimestampQuery);
  expect_value(MapAsyncStatus::success, WGPUMapAsyncStatus_Success);
  expect_value(QueryType::timestamp, WGPUQueryType_Timestamp);
  expect_value(QueueWorkDoneStatus::success, WGPUQueueWorkDoneStatus_Success);
  expect_value(RequestDeviceStatus::success, WGPURequestDeviceStatus_Success);
  expect_value(SType::shader_source_wgsl, WGPUSType_ShaderSourceWGSL);
  EXPECT_EQ(static_cast<unsigned>(SType::instance_extras), WGPUSType_InstanceExtras);
  EXPECT_EQ(static_cast<unsigned>(FeatureName::native_subgroup), WGPUNativeFeature_Subgroup);
  EXPECT_EQ(static_cast<unsigned>(FeatureName::timestamp_query_inside_passes),
            WGPUNativeFeature_TimestampQueryInsidePasses);
  expect_value(map_read_usage, WGPUBufferUsage_MapRead);
  expect_value(copy_source_usage, WGPUBufferUsage_CopySrc);
  expect_value(copy_destination_usage, WGPUBufferUsage_CopyDst);
  expect_value(uniform_usage, WGPUBufferUsage_Uniform);
  expect_value(storage_usage, WGPUBufferUsage_Storage);
  expect_value(query_resolve_usage, WGPUBufferUsage_QueryResolve);
  expect_value(read_mode, WGPUMapMode_Read);
  expect_value(compute_stage, WGPUShaderStage_Compute);
  expect_value(no_runtime_checks, WGPUShaderRuntimeChecks_None);
  expect_value(primary_backends, WGPUInstanceBackend_Primary);
  expect_value(discard_labels_flag, WGPUInstanceFlag_DiscardHalLabels);
  EXPECT_EQ(PassTimestampWrites().endOfPassWriteIndex, WGPU_QUERY_SET_INDEX_UNDEFINED);
}

}  // namespace
}  // namespace weft::runtime::wgpu

#else

TEST(WgpuHeaders, AreInstalled) { GTEST_SKIP() << "wgpu.h was not found beside WEFT_WEBGPU_LIBRARY"; }

#endif
