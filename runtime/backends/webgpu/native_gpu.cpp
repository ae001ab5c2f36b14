#include "runtime/backends/webgpu/native_gpu.hpp"

#include "runtime/backends/webgpu/native_lifetime.hpp"
#include "runtime/memory/address.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <thread>
#include <utility>

namespace weft::runtime::webgpu {
namespace {

using Kind = wgpu::Problem::Kind;
using Lock = std::lock_guard<std::mutex>;
using std::chrono::microseconds;

struct NativePipeline {
  wgpu::ComputePipeline handle = nullptr;
  wgpu::BindGroupLayout layout = nullptr;
  std::vector<std::uint32_t> numbers;
  bool has_uniform = false;
};

// NOLINTBEGIN(performance-no-int-to-ptr): the handles are these pointers
wgpu::Buffer native(Buffer buffer) { return reinterpret_cast<wgpu::Buffer>(buffer); }
wgpu::BindGroup native(BindGroup group) { return reinterpret_cast<wgpu::BindGroup>(group); }
NativePipeline& native(Pipeline pipeline) { return *reinterpret_cast<NativePipeline*>(pipeline); }
// NOLINTEND(performance-no-int-to-ptr)

wgpu::Flags usage_of(BufferKind kind) {
  if (kind == BufferKind::read_back) return wgpu::map_read_usage | wgpu::copy_destination_usage;
  return wgpu::copy_source_usage | wgpu::copy_destination_usage |
         (kind == BufferKind::inputs ? wgpu::uniform_usage : wgpu::storage_usage | wgpu::query_resolve_usage);
}

wgpu::BufferBindingLayout layout_of(BindingLayout::Kind kind) {
  using Type = wgpu::BufferBindingType;
  if (kind == BindingLayout::Kind::uniform) return {.type = Type::uniform, .hasDynamicOffset = 1};
  return {.type = kind == BindingLayout::Kind::storage ? Type::storage : Type::read_only_storage};
}

class NativeGpu final : public Gpu {
 public:
  NativeGpu(const wgpu::Api& api, wgpu::Device device, const AdapterFacts& facts)
      : api_(api), device_(device), spin_time_(facts.is_software ? 50 : 2000) {
    call([&] {
      queue_ = api.wgpuDeviceGetQueue(device);
      if (!facts.has_timestamps) return;
      const wgpu::QuerySetDescriptor descriptor{.count = max_timestamps};
      queries_ = api.wgpuDeviceCreateQuerySet(device, &descriptor);
      times_inside_passes_ = api.wgpuDeviceHasFeature(device, wgpu::FeatureName::timestamp_query_inside_passes) != 0;
      seconds_per_tick_ = api.wgpuQueueGetTimestampPeriod(queue_) * 1e-9;
    });
    for (Pending& each : pending_) each.downloads.reserve(1);
    finish_at_exit(this, api.is_shared, [this] { shut_down(); });
  }

  ~NativeGpu() override {
    finish_at_exit(this, false, {});
    release([&] {
      api_.wgpuDevicePoll(device_, 1, nullptr);
      if (queries_ != nullptr) api_.wgpuQuerySetRelease(queries_);
      api_.wgpuQueueRelease(queue_);
      api_.wgpuDeviceRelease(device_);
    });
  }

  Buffer create_buffer(BufferKind kind, std::uint64_t bytes) override {
    const wgpu::BufferDescriptor descriptor{.usage = usage_of(kind), .size = bytes};
    wgpu::Buffer buffer = nullptr;
    if (!call([&] { buffer = api_.wgpuDeviceCreateBuffer(device_, &descriptor); }, Kind::out_of_memory))
      return Buffer{address_of(buffer)};
    release([&] { api_.wgpuBufferRelease(buffer); });
    return Buffer::none;
  }

  void destroy(Buffer buffer) noexcept override {
    release([&] {
      api_.wgpuBufferDestroy(native(buffer));
      api_.wgpuBufferRelease(native(buffer));
    });
  }

  Pipeline create_pipeline(std::string_view wgsl, std::string_view entry,
                           std::span<const BindingLayout> layout) override {
    auto made = std::make_unique<NativePipeline>();
    std::vector<wgpu::BindGroupLayoutEntry> entries;
    for (const auto [number, kind] : layout) {
      entries.push_back({.binding = number, .buffer = layout_of(kind)});
      made->numbers.push_back(number);
      made->has_uniform |= kind == BindingLayout::Kind::uniform;
    }
    check_alive();
    // Without the lock, since compiling is slow.
    const wgpu::Problem problem = wgpu::attempt([&] { compile(*made, wgsl, entry, entries); });
    if (problem.kind == Kind::lost || problem.kind == Kind::panic) {
      const Lock lock(mutex_);
      lose(problem.message);
    }
    const Pipeline pipeline{address_of(made.release())};
    if (!problem) return pipeline;
    destroy(pipeline);
    throw ShaderRefused(problem.message);
  }

  void destroy(Pipeline pipeline) noexcept override {
    const std::unique_ptr<NativePipeline> owned(&native(pipeline));
    release([&] {
      if (owned->handle != nullptr) api_.wgpuComputePipelineRelease(owned->handle);
      api_.wgpuBindGroupLayoutRelease(owned->layout);
    });
  }

  BindGroup create_bind_group(Pipeline pipeline, std::span<const BufferRange> ranges) override {
    std::vector<wgpu::BindGroupEntry> entries;
    for (const auto& [buffer, offset, bytes] : ranges)
      entries.push_back({nullptr, native(pipeline).numbers[entries.size()], native(buffer), offset, bytes});
    const wgpu::BindGroupDescriptor descriptor{nullptr, {}, native(pipeline).layout, entries.size(), entries.data()};
    wgpu::BindGroup group = nullptr;
    call([&] { group = api_.wgpuDeviceCreateBindGroup(device_, &descriptor); });
    return BindGroup{address_of(group)};
  }

  void destroy(BindGroup group) noexcept override {
    release([&] { api_.wgpuBindGroupRelease(native(group)); });
  }

  void write(Buffer to, std::uint64_t offset, std::span<const std::byte> bytes) override {
    call([&] { api_.wgpuQueueWriteBuffer(queue_, native(to), offset, bytes.data(), bytes.size()); });
  }

  void copy(Buffer to, std::uint64_t to_offset, const BufferRange& from) override {
    call([&] {
      api_.wgpuCommandEncoderCopyBufferToBuffer(encoder(), native(from.buffer), from.offset, native(to), to_offset,
                                                from.bytes);
    });
  }

  void clear(const BufferRange& range) override {
    call([&] { api_.wgpuCommandEncoderClearBuffer(encoder(), native(range.buffer), range.offset, range.bytes); });
  }

  void dispatch(Pipeline pipeline, BindGroup group, std::uint32_t uniform_offset,
                const std::array<std::uint32_t, 3>& groups) override {
    call([&] {
      if (pass_ == nullptr) begin_pass(nullptr);
      if (std::exchange(bound_, pipeline) != pipeline)
        api_.wgpuComputePassEncoderSetPipeline(pass_, native(pipeline).handle);
      api_.wgpuComputePassEncoderSetBindGroup(pass_, 0, native(group), native(pipeline).has_uniform ? 1 : 0,
                                              &uniform_offset);
      api_.wgpuComputePassEncoderDispatchWorkgroups(pass_, groups[0], groups[1], groups[2]);
    });
  }

  void write_timestamp(std::uint32_t query) override {
    const wgpu::PassTimestampWrites writes{.querySet = queries_, .beginningOfPassWriteIndex = query};
    // A new pass costs the GPU some microseconds.
    call([&] {
      times_inside_passes_&& pass_ != nullptr ? api_.wgpuComputePassEncoderWriteTimestamp(pass_, queries_, query)
                                              : begin_pass(&writes);
    });
  }

  void resolve_timestamps(std::uint32_t count, Buffer to) override {
    call([&] { api_.wgpuCommandEncoderResolveQuerySet(encoder(), queries_, 0, count, native(to), 0); });
  }

  double seconds_per_tick() const override { return seconds_per_tick_; }

  Submission submit(Buffer read_back, std::span<const Download> downloads) override {
    const Lock lock(mutex_);
    Pending& pending = pending_of(++submitted_);
    pending.downloads.assign(downloads.begin(), downloads.end());
    pending = {std::move(pending.downloads), native(read_back)};
    for (const Download& each : downloads)
      pending.mapped_bytes = std::max(pending.mapped_bytes, round_up(each.offset + each.bytes, 4));
    call_locked([&] {
      wgpu::CommandBuffer commands = api_.wgpuCommandEncoderFinish(encoder(), nullptr);
      api_.wgpuCommandEncoderRelease(std::exchange(encoder_, nullptr));
      if (wgpu::has_problem()) return;  // Submitting invalid commands would panic.
      api_.wgpuQueueSubmit(queue_, 1, &commands);
      api_.wgpuCommandBufferRelease(commands);
      if (downloads.empty()) {
        api_.wgpuQueueOnSubmittedWorkDone(queue_, {.callback = on_done, .userdata1 = &pending});
      } else {
        api_.wgpuBufferMapAsync(pending.read_back, wgpu::read_mode, 0, pending.mapped_bytes,
                                {.callback = on_done, .userdata1 = &pending});
      }
    });
    return submitted_;
  }

  Submission poll() override {
    const Lock lock(mutex_);
    call_locked([&] {
      if (finished_ != submitted_) api_.wgpuDevicePoll(device_, 0, nullptr);
      while (finished_ != submitted_ && pending_of(finished_ + 1).is_done && !wgpu::has_problem())
        deliver(pending_of(++finished_));
    });
    return finished_;
  }

  // A poll that blocks holds a lock of wgpu's, which would stop other threads from submitting.
  void wait(Submission submission) override {
    using Clock = std::chrono::steady_clock;
    for (const Clock::time_point start = Clock::now(); poll() < submission;) {
      const auto waited = std::chrono::duration_cast<microseconds>(Clock::now() - start);
      waited < spin_time_ ? std::this_thread::yield()
                          : std::this_thread::sleep_for(std::min(waited / 64 + microseconds(1), microseconds(1000)));
    }
  }

  void* native_device() const override { return device_; }
  void* native_buffer(Buffer buffer) const override { return native(buffer); }
  void* native_encoder() override {
    call([&] { encoder(); });
    return encoder_;
  }

  void call_soon(std::function<void()> work) override { call_after_delay(std::move(work)); }

 private:
  struct Pending {
    std::vector<Download> downloads;
    wgpu::Buffer read_back = nullptr;
    std::uint64_t mapped_bytes = 0;
    bool is_done = false;
  };

  template <class Status>
  static void on_done(Status status, wgpu::StringView message, void* pending, void* /*unused*/) {
    static_cast<Pending*>(pending)->is_done = true;
    if (status != Status::success) wgpu::note_problem(Kind::lost, message.view());
  }

  Pending& pending_of(Submission submission) { return pending_[submission % pending_.size()]; }

  void check_alive() const {
    if (is_lost_) throw GpuLost(loss_);
  }

  [[noreturn]] void lose(const std::string& reason) {
    if (!is_lost_) loss_ = reason;
    is_lost_ = true;
    throw GpuLost(loss_);
  }

  /// Returns whether the calls met a problem of the `tolerated` kind. Any other loses the device.
  template <class Calls> bool call_locked(const Calls& calls, Kind tolerated = Kind::none) {
    check_alive();
    const wgpu::Problem problem = wgpu::attempt(calls);
    if (problem && problem.kind != tolerated) lose(problem.message);
    return static_cast<bool>(problem);
  }

  template <class Calls> bool call(const Calls& calls, Kind tolerated = Kind::none) {
    const Lock lock(mutex_);
    return call_locked(calls, tolerated);
  }

  /// A lost device keeps its objects, since releasing them may panic.
  template <class Calls> void release(const Calls& calls) noexcept {
    try {
      call(calls);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next call reports the loss
    }
  }

  void shut_down() {
    const Lock lock(mutex_);
    if (is_lost_) return;
    wgpu::attempt([&] { api_.wgpuDevicePoll(device_, 1, nullptr); });
    loss_ = "the process is ending";
    is_lost_ = true;
  }

  void compile(NativePipeline& made, std::string_view wgsl, std::string_view entry,
               std::span<const wgpu::BindGroupLayoutEntry> entries) const {
    const wgpu::BindGroupLayoutDescriptor group{.entryCount = entries.size(), .entries = entries.data()};
    made.layout = api_.wgpuDeviceCreateBindGroupLayout(device_, &group);
    const wgpu::PipelineLayoutDescriptor groups{.bindGroupLayoutCount = 1, .bindGroupLayouts = &made.layout};
    wgpu::PipelineLayout layout = api_.wgpuDeviceCreatePipelineLayout(device_, &groups);
    wgpu::ShaderSourceWGSL source{.code = wgsl};
    const wgpu::ShaderModuleDescriptor described{.nextInChain = &source.chain};
    wgpu::ShaderModule module = api_.wgpuDeviceCreateShaderModuleTrusted(device_, &described, wgpu::no_runtime_checks);
    const wgpu::ComputePipelineDescriptor pipeline{.layout = layout,
                                                   .compute = {.module = module, .entryPoint = entry}};
    if (!wgpu::has_problem()) made.handle = api_.wgpuDeviceCreateComputePipeline(device_, &pipeline);
    api_.wgpuShaderModuleRelease(module);
    api_.wgpuPipelineLayoutRelease(layout);
  }

  /// Returns the encoder, with no pass open.
  wgpu::CommandEncoder encoder() {
    if (encoder_ == nullptr) encoder_ = api_.wgpuDeviceCreateCommandEncoder(device_, nullptr);
    if (pass_ != nullptr) {
      api_.wgpuComputePassEncoderEnd(pass_);
      api_.wgpuComputePassEncoderRelease(std::exchange(pass_, nullptr));
    }
    return encoder_;
  }

  void begin_pass(const wgpu::PassTimestampWrites* writes) {
    const wgpu::ComputePassDescriptor descriptor{.timestampWrites = writes};
    pass_ = api_.wgpuCommandEncoderBeginComputePass(encoder(), &descriptor);
    bound_ = Pipeline::none;
  }

  void deliver(const Pending& pending) const {
    if (pending.downloads.empty()) return;
    const void* const mapped = api_.wgpuBufferGetConstMappedRange(pending.read_back, 0, pending.mapped_bytes);
    for (const auto& [to, offset, bytes] : pending.downloads)
      std::memcpy(to, static_cast<const std::byte*>(mapped) + offset, bytes);
    api_.wgpuBufferUnmap(pending.read_back);
  }

  const wgpu::Api& api_;
  wgpu::Device device_;
  const microseconds spin_time_;
  wgpu::Queue queue_ = nullptr;
  wgpu::QuerySet queries_ = nullptr;
  double seconds_per_tick_ = 1e-9;
  bool times_inside_passes_ = false;

  std::mutex mutex_;
  wgpu::CommandEncoder encoder_ = nullptr;
  wgpu::ComputePassEncoder pass_ = nullptr;
  Pipeline bound_ = Pipeline::none;
  std::array<Pending, max_unfinished_submissions> pending_;
  Submission submitted_ = 0, finished_ = 0;
  std::string loss_;
  std::atomic<bool> is_lost_ = false;
};

}  // namespace

std::unique_ptr<Gpu> make_native_gpu(const wgpu::Api& api, wgpu::Device device, const AdapterFacts& facts) {
  return std::make_unique<NativeGpu>(api, device, facts);
}

}  // namespace weft::runtime::webgpu
