// The WebGPU calls that the back end needs. The files named native* make them on wgpu-native, and those named browser*
// on a page's `navigator.gpu`. The rest of the back end is shared, and starts no thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace weft::runtime::webgpu {

/// Handles, which are never 0.
enum class Buffer : std::uintptr_t { none };
enum class Pipeline : std::uintptr_t { none };
enum class BindGroup : std::uintptr_t { none };

/// Counts a device's submissions, from 1.
using Submission = std::uint64_t;

/// The limits that matter here, with WebGPU's names. The values are those that every adapter has.
struct Limits {
  std::uint64_t max_buffer_size = std::uint64_t{256} << 20;
  std::uint64_t max_storage_buffer_binding_size = std::uint64_t{128} << 20;
  std::uint64_t max_uniform_buffer_binding_size = std::uint64_t{64} << 10;
  std::uint32_t max_storage_buffers_per_shader_stage = 8;
  std::uint32_t max_compute_workgroup_storage_size = 16 << 10;
  std::uint32_t max_compute_invocations_per_workgroup = 256;
  std::array<std::uint32_t, 3> max_compute_workgroup_size = {256, 256, 64};
};

/// Every adapter takes bindings at multiples of this, and this many groups along each axis of a dispatch.
inline constexpr std::uint32_t binding_alignment = 256, max_dispatch_groups = 65'535;
/// The most timestamps in one submission.
inline constexpr std::uint32_t max_timestamps = 32;
/// The most submissions that `Gpu::poll` has not yet reported as finished.
inline constexpr std::uint32_t max_unfinished_submissions = 256;

struct AdapterFacts {
  std::string model;
  std::string driver;  ///< whatever else tells one driver and version from another
  bool is_nvidia = false;
  bool is_software = false;
  bool has_timestamps = false;
  /// Both are 0 without the feature `subgroups`.
  std::uint32_t min_subgroup_size = 0, max_subgroup_size = 0;
  /// Whether all shaders are known to get the same subgroup size, although those two differ.
  bool has_one_subgroup_size = false;
  /// Whether the shader compiler follows the standard on `enable` and on uniformity, as a browser's does.
  bool is_strict = true;
  Limits limits = {};  ///< the adapter's best
};

/// What a buffer is for, and the usages that it needs.
enum class BufferKind : std::uint8_t {
  storage,    ///< STORAGE, COPY_SRC, COPY_DST and QUERY_RESOLVE
  inputs,     ///< UNIFORM, COPY_SRC and COPY_DST
  read_back,  ///< MAP_READ and COPY_DST
};

/// An entry of a pipeline's only bind group, group 0. At most one is `uniform`, and that one has a dynamic offset.
struct BindingLayout {
  enum class Kind : std::uint8_t { uniform, storage, read_only_storage };

  std::uint32_t number;
  Kind kind;
};

struct BufferRange {
  Buffer buffer = Buffer::none;
  std::uint64_t offset = 0, bytes = 0;

  friend auto operator<=>(const BufferRange&, const BufferRange&) = default;
};

/// Bytes of a submission's read-back buffer, with any alignment, and where they go.
struct Download {
  void* to;
  std::uint64_t offset, bytes;
};

/// The device is lost, or the driver refused a command and so left memory in an unknown state.
struct GpuLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The shader compiler refused a shader. The message is its log.
struct ShaderRefused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An open device and its queue. Any function that is not `noexcept` may throw `GpuLost`; `poll` and `wait` must, from
/// the loss on. One thread calls at a time, but for `create_pipeline` and `wait`, which any thread may call at any
/// time.
class Gpu {
 public:
  virtual ~Gpu() = default;

  /// Returns a buffer of zeros, or `none` if memory is exhausted. May block.
  virtual Buffer create_buffer(BufferKind kind, std::uint64_t bytes) = 0;
  /// Frees a buffer that only submitted commands use, if any.
  virtual void destroy(Buffer buffer) noexcept = 0;
  /// Throws `ShaderRefused`. May block.
  virtual Pipeline create_pipeline(std::string_view wgsl, std::string_view entry,
                                   std::span<const BindingLayout> layout) = 0;
  virtual void destroy(Pipeline pipeline) noexcept = 0;
  /// `ranges` are in the order of the pipeline's layout.
  virtual BindGroup create_bind_group(Pipeline pipeline, std::span<const BufferRange> ranges) = 0;
  /// Commands that were recorded with the group still run.
  virtual void destroy(BindGroup group) noexcept = 0;

  /// `GPUQueue.writeBuffer`: it takes effect after all earlier submissions, and before any command not yet submitted.
  virtual void write(Buffer to, std::uint64_t offset, std::span<const std::byte> bytes) = 0;

  // These record a command for the next submission. They open and end an encoder and compute passes as needed. Offsets
  // and sizes are multiples of 4, and a copy's buffers differ.

  virtual void copy(Buffer to, std::uint64_t to_offset, const BufferRange& from) = 0;
  virtual void clear(const BufferRange& range) = 0;
  /// `uniform_offset` is ignored if the pipeline has no uniform binding.
  virtual void dispatch(Pipeline pipeline, BindGroup group, std::uint32_t uniform_offset,
                        const std::array<std::uint32_t, 3>& groups) = 0;
  /// Notes when the earlier commands have finished, in a query below `max_timestamps`. Needs `has_timestamps`.
  virtual void write_timestamp(std::uint32_t query) = 0;
  /// Writes the first `count` queries to the start of a storage buffer, as 64-bit ticks.
  virtual void resolve_timestamps(std::uint32_t count, Buffer to) = 0;
  virtual double seconds_per_tick() const { return 1e-9; }

  /// Submits the recorded commands, which may be none. If there are `downloads`, the submission has finished only once
  /// `read_back` has been mapped, they have been copied out of it, and it has been unmapped. Submissions finish in
  /// order.
  virtual Submission submit(Buffer read_back, std::span<const Download> downloads) = 0;
  /// Returns the last submission that is known to have finished. It is cheap, and never blocks or suspends.
  virtual Submission poll() = 0;
  /// Lets `poll` learn more: a page must return to its event loop for that. Called when a program asks whether work has
  /// finished and it has not, since the program may be asking in a loop.
  virtual void yield() {}
  /// Blocks until `poll` would return at least `submission`.
  virtual void wait(Submission submission) = 0;

  /// The driver's own handles, where a program can use them. The encoder records for the next submission.
  virtual void* native_device() const { return nullptr; }
  virtual void* native_encoder() { return nullptr; }
  virtual void* native_buffer(Buffer /*buffer*/) const { return nullptr; }

  /// Calls `work` once, within a millisecond or so, to submit what a program has left behind. It may be on another
  /// thread, but is never inside another function of this class. Doing nothing is correct, and only delays commands
  /// until the program next waits or polls.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): an override keeps it
  virtual void call_soon(std::function<void()> /*work*/) {}
};

class Adapter {
 public:
  virtual ~Adapter() = default;

  virtual const AdapterFacts& facts() const = 0;
  /// Opens a device with these limits, which are at most the adapter's, and with timestamps and subgroups if it has
  /// them. It may be called again once the last device has been destroyed. Throws `weft::error`.
  virtual std::unique_ptr<Gpu> open(const Limits& limits) = 0;
};

/// Returns the adapters, best first. Throws `weft::error` with `errc::unsupported` and the reason if WebGPU is missing.
std::vector<std::unique_ptr<Adapter>> find_adapters();

}  // namespace weft::runtime::webgpu
