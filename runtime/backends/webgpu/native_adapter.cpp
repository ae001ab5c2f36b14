// Finds wgpu-native's adapters, and opens them.
#include "runtime/backends/webgpu/native_gpu.hpp"
#include "runtime/core/message.hpp"

#include <map>

namespace weft::runtime::webgpu {
namespace {

using Kind = wgpu::Problem::Kind;

constexpr std::uint32_t nvidia_vendor_id = 0x10de, apple_vendor_id = 0x106b, mesa_vendor_id = 0x1'0005;

template <class Calls> void require(const char* action, const Calls& calls) {
  if (const wgpu::Problem problem = wgpu::attempt(calls))
    fail(problem.kind == Kind::out_of_memory ? errc::out_of_memory : errc::unsupported, "cannot ", action, ": ",
         problem.message);
}

class NativeAdapter final : public Adapter {
 public:
  NativeAdapter(const wgpu::Api& api, wgpu::Adapter handle) : api_(api), handle_(handle) {
    wgpu::AdapterInfo info;
    bool has_subgroups = false;
    require("query a WebGPU adapter", [&] {
      api.wgpuAdapterGetInfo(handle, &info);
      api.wgpuAdapterGetLimits(handle, &limits_);
      facts_.has_timestamps = api.wgpuAdapterHasFeature(handle, wgpu::FeatureName::timestamp_query) != 0;
      times_inside_passes_ = api.wgpuAdapterHasFeature(handle, wgpu::FeatureName::timestamp_query_inside_passes) != 0;
      has_subgroups = api.wgpuAdapterHasFeature(handle, wgpu::FeatureName::native_subgroup) != 0;
    });
    facts_.model = info.device.view();
    facts_.driver = concat(info.vendor.view(), " ", info.description.view(), " ", info.backendType, " ", info.deviceID,
                           " wgpu ", api.wgpuGetVersion());
    facts_.is_nvidia = info.vendorID == nvidia_vendor_id;
    facts_.is_software = info.adapterType == wgpu::AdapterType::cpu;
    // wgpu-native reports no subgroup sizes, so these are WGSL's bounds. AMD's and Intel's drivers choose one per
    // shader.
    facts_.min_subgroup_size = has_subgroups ? 4 : 0;
    facts_.max_subgroup_size = has_subgroups ? 128 : 0;
    facts_.has_one_subgroup_size =
        facts_.is_nvidia || info.vendorID == apple_vendor_id || (facts_.is_software && info.vendorID == mesa_vendor_id);
    facts_.is_strict = false;
    facts_.limits = {
        limits_.maxBufferSize,
        limits_.maxStorageBufferBindingSize,
        limits_.maxUniformBufferBindingSize,
        limits_.maxStorageBuffersPerShaderStage,
        limits_.maxComputeWorkgroupStorageSize,
        limits_.maxComputeInvocationsPerWorkgroup,
        {limits_.maxComputeWorkgroupSizeX, limits_.maxComputeWorkgroupSizeY, limits_.maxComputeWorkgroupSizeZ}};
    type_ = info.adapterType;
    api.wgpuAdapterInfoFreeMembers(info);
  }

  const AdapterFacts& facts() const override { return facts_; }

  /// Discrete GPUs come first, and software last.
  int rank() const { return facts_.is_software ? INT32_MAX : static_cast<int>(type_); }

  std::unique_ptr<Gpu> open(const Limits& wanted) override {
    wgpu::Limits limits = limits_;
    limits.maxBufferSize = wanted.max_buffer_size;
    limits.maxStorageBufferBindingSize = wanted.max_storage_buffer_binding_size;
    limits.maxUniformBufferBindingSize = wanted.max_uniform_buffer_binding_size;
    limits.maxStorageBuffersPerShaderStage = wanted.max_storage_buffers_per_shader_stage;
    limits.maxComputeWorkgroupStorageSize = wanted.max_compute_workgroup_storage_size;
    limits.maxComputeInvocationsPerWorkgroup = wanted.max_compute_invocations_per_workgroup;
    limits.maxComputeWorkgroupSizeX = wanted.max_compute_workgroup_size[0];
    limits.maxComputeWorkgroupSizeY = wanted.max_compute_workgroup_size[1];
    limits.maxComputeWorkgroupSizeZ = wanted.max_compute_workgroup_size[2];
    limits.maxImmediateSize = 0;

    std::vector<wgpu::FeatureName> features;
    if (facts_.has_timestamps) features.push_back(wgpu::FeatureName::timestamp_query);
    if (times_inside_passes_) features.push_back(wgpu::FeatureName::timestamp_query_inside_passes);
    if (facts_.max_subgroup_size != 0) features.push_back(wgpu::FeatureName::native_subgroup);
    const wgpu::DeviceDescriptor descriptor{.requiredFeatureCount = features.size(),
                                            .requiredFeatures = features.data(),
                                            .requiredLimits = &limits,
                                            .deviceLostCallbackInfo = {.callback = on_loss},
                                            .uncapturedErrorCallbackInfo = {.callback = on_error}};
    wgpu::Device device = nullptr;
    require("open a WebGPU device", [&] {
      api_.wgpuAdapterRequestDevice(handle_, &descriptor,
                                    {.callback = on_device, .userdata1 = static_cast<void*>(&device)});
    });
    try {
      return make_native_gpu(api_, device, facts_);
    } catch (const GpuLost& problem) {
      fail(errc::unsupported, "cannot open a WebGPU device: ", problem.what());
    }
  }

 private:
  static void on_device(wgpu::RequestDeviceStatus status, wgpu::Device device, wgpu::StringView message, void* result,
                        void* /*unused*/) {
    *static_cast<wgpu::Device*>(result) = device;
    if (status != wgpu::RequestDeviceStatus::success) wgpu::note_problem(Kind::invalid, message.view());
  }

  static void on_loss(const wgpu::Device* /*device*/, wgpu::DeviceLostReason /*reason*/, wgpu::StringView message,
                      void* /*unused*/, void* /*unused*/) {
    wgpu::note_problem(Kind::lost, message.view());
  }

  static void on_error(const wgpu::Device* /*device*/, wgpu::ErrorType type, wgpu::StringView message, void* /*unused*/,
                       void* /*unused*/) {
    wgpu::note_problem(type == wgpu::ErrorType::out_of_memory ? Kind::out_of_memory : Kind::invalid, message.view());
  }

  const wgpu::Api& api_;
  wgpu::Adapter handle_;
  wgpu::AdapterType type_;
  wgpu::Limits limits_ = {};
  bool times_inside_passes_ = false;
  AdapterFacts facts_;
};

}  // namespace

std::vector<std::unique_ptr<Adapter>> find_adapters() {
  static const wgpu::Api api = wgpu::Api::open();
  // Not OpenGL, which is slow to start and lacks some of WGSL.
  wgpu::InstanceExtras extras{.backends = wgpu::primary_backends, .flags = wgpu::discard_labels_flag};
  const wgpu::InstanceDescriptor descriptor{.nextInChain = &extras.chain};
  const wgpu::InstanceEnumerateAdapterOptions options{.backends = wgpu::primary_backends};
  const char* const action = "list WebGPU's adapters";
  static wgpu::Instance instance = nullptr;
  std::size_t count = 0;
  require(action, [&] {
    if (instance == nullptr) instance = api.wgpuCreateInstance(&descriptor);
    count = api.wgpuInstanceEnumerateAdapters(instance, &options, nullptr);
  });
  std::vector<wgpu::Adapter> handles(count);
  if (count != 0) require(action, [&] { api.wgpuInstanceEnumerateAdapters(instance, &options, handles.data()); });

  std::multimap<int, std::unique_ptr<Adapter>> ranked;
  for (wgpu::Adapter handle : handles) {
    auto adapter = std::make_unique<NativeAdapter>(api, handle);
    const int rank = adapter->rank();
    ranked.emplace(rank, std::move(adapter));
  }
  std::vector<std::unique_ptr<Adapter>> adapters;
  for (auto& [rank, adapter] : ranked) adapters.push_back(std::move(adapter));
  return adapters;
}

}  // namespace weft::runtime::webgpu
