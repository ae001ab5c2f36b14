// The contract between the runtime and a back end.
//
// The runtime validates everything that a user can get wrong, pools memory, and collects what kernels report. A back
// end only translates calls for its driver, and throws `weft::error` if the driver fails. Any function of a back end
// may be called from several threads at once.
#pragma once

#include "contract/kernel.hpp"
#include "contract/report.hpp"
#include "contract/target_order.hpp"
#include "runtime/core/publish.hpp"
#include "runtime/core/recent_kernels.hpp"
#include "runtime/core/ref_counted.hpp"
#include "runtime/memory/address.hpp"

#include <weft/contract/abi.hpp>
#include <weft/contract/texture.hpp>

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::runtime::backend {

/// The result of an optional function that succeeds and has no value to return.
struct Done {};
/// The result of a function that a back end need not provide, or provides only for some arguments. `unsupported` means
/// that the back end did nothing; the runtime then falls back to a slower path or reports an error.
template <class Result = Done> using IfSupported = std::optional<Result>;
inline constexpr Done done;
inline constexpr std::nullopt_t unsupported = std::nullopt;

/// A point in a stream that the host or another stream can wait for. A fence may outlive its stream.
class Fence : public RefCounted {
 public:
  /// Blocks until the stream's earlier commands have finished and their writes are visible to the host. Never runs
  /// those commands on the calling thread. Must not be called from a driver's callback, where it could block another
  /// callback that it is waiting for.
  virtual void wait() = 0;
  /// Returns whether `wait` would return at once. A fence must become ready by itself, without a later flush or wait.
  virtual bool ready() = 0;
  /// Returns the device time from `start` to this fence. Both fences belong to one device, and the runtime has already
  /// waited for them.
  virtual double seconds_since(const Fence& start) const = 0;

  /// Waits and discards any error, which the fence's own queue reports. Streams use it for fences of other back ends.
  void wait_ignoring_failure() noexcept {
    try {
      wait();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the fence's own queue reports it
    }
  }
};

struct Launch;

/// The code of a kernel variant, loaded on one device. The runtime never destroys a program that it has launched.
class Program {
 public:
  virtual ~Program() = default;

  /// Returns the maximum threads per group: the device's limit, or less if the code needs many registers.
  virtual std::uint32_t max_group_threads() const = 0;

  /// Does any compiling that this launch would otherwise wait for.
  virtual void prepare(const Launch& /*launch*/) {}
  /// Returns the group size that a foreign kernel declares, if any.
  virtual std::optional<std::array<std::uint32_t, 3>> fixed_group_size() const { return std::nullopt; }
  /// Fills in the fields of `found` that the driver can report. The runtime has already validated the launch.
  virtual void query_occupancy(std::uint32_t /*dynamic_shared_bytes*/, occupancy& /*found*/) {}
  /// Returns how many groups of a cooperative launch are certain to run at the same time on the whole device.
  virtual IfSupported<std::uint32_t> concurrent_groups(std::uint32_t /*group_threads*/,
                                                       std::uint32_t /*dynamic_shared_bytes*/,
                                                       std::uint32_t /*compute_units*/) {
    return unsupported;
  }

  /// Returns the message for a `FailureRecord`'s text number, if the program made the message at run time. Otherwise
  /// the runtime looks the number up in the variant's texts. Called once per record.
  virtual std::optional<std::string> take_failure(std::uint32_t /*text*/) { return std::nullopt; }
};

/// A range of device memory.
struct Span {
  Address start = 0;
  std::size_t bytes = 0;
};

/// Says where a device's buffers are, for a back end that binds each of them. A buffer that a graph holds counts.
class BufferMap {
 public:
  /// Returns the buffer that an address points into or just past, or an empty span.
  virtual Span buffer_at(Address address) = 0;
  /// Appends a span for each chunk that has buffers, from the start of the first to the end of the last.
  virtual void list_used_parts(std::vector<Span>& parts) = 0;

 protected:
  ~BufferMap() = default;
};

/// A validated kernel launch. The grid is not empty, and is within the limits of the device and the program. Every
/// pointer that the kernel is known to dereference is null or points into memory that the device can access.
struct Launch {
  Program* program;
  std::array<std::uint32_t, 3> groups;
  std::array<std::uint32_t, 3> group_size;
  const void* arguments;
  image::LaunchContext context;
  bool is_foreign = false;  ///< true if the program came from `Device::load_foreign`
  std::uint32_t argument_bytes = 0;
  bool is_cooperative = false;  ///< all groups must run at the same time; there are at most `concurrent_groups`
  /// If not 0, the address of three counts that replace `groups` when the launch starts, and may be 0. Only the targets
  /// whose indirect kernels do not loop over their groups get one.
  Address indirect_groups = 0;
  BufferMap* buffers = nullptr;
};

/// A pitched (2D) copy of `count` rows of `bytes` bytes each. Each pitch is at least `bytes`.
struct Rows {
  enum class Direction : std::uint8_t { upload, download, copy };

  Direction direction;
  Address to, from;
  std::size_t bytes, count, to_pitch, from_pitch;
};

/// An image in a device's texture units. The runtime destroys it once no command uses it.
class Texture {
 public:
  virtual ~Texture() = default;

  /// Returns a value other than 0 by which kernels use the texture in this way, for as long as it lives. The runtime
  /// asks once for each use, and never from two threads at once.
  virtual std::uint64_t create_handle(const detail::abi::texture_use& use) = 0;
};

/// A copy between a box of a texture's level and device memory, where the texels have no gaps.
struct TexelCopy {
  std::shared_ptr<Texture> texture;
  std::uint32_t level;
  detail::abi::texture_size origin, size;
  Address texels;  ///< a multiple of 16
  std::size_t bytes;
  bool is_to_texture;
};

/// Commands that a driver has recorded for repeated replay, such as a CUDA graph.
class Sequence {
 public:
  virtual ~Sequence() = default;
};

/// A chunk of unified memory. `device` is what kernels' pointers and commands hold, and should equal `host`. Where a
/// driver rules that out, the device has `unified_buffer` but no `unified_allocator`.
struct Unified {
  Address device = 0;
  std::byte* host = nullptr;
};

/// The size limit of `Stream::write`.
inline constexpr std::size_t max_write_bytes = 4096;

/// An in-order command queue. Each command's writes are visible to the next command.
///
/// A call should return before its command runs. It may wait for earlier commands if the driver's queue is full, or if
/// the driver cannot access a host range asynchronously.
///
/// The runtime guarantees that no range is empty, that a source never overlaps its destination, and that each device
/// range lies inside one allocation. It reuses no memory that a command may still access, and it calls `finish` before
/// it destroys a stream.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Queues a kernel launch. Copies the arguments before it returns, and allocates no memory once warmed up.
  virtual void launch(const Launch& launch) = 0;

  /// Queues a host-to-device copy. The host range is borrowed, and must be read only after earlier commands finish.
  virtual void upload(Address to, const void* from, std::size_t bytes) = 0;
  /// Queues a device-to-host copy. The host range is borrowed, and must be written only after earlier commands finish.
  virtual void download(void* to, Address from, std::size_t bytes) = 0;
  /// Queues a copy within this device's memory.
  virtual void copy(Address to, Address from, std::size_t bytes) = 0;
  /// Queues an upload of at most `max_write_bytes`. Unlike `upload`, it no longer needs `from` once it returns.
  virtual void write(Address to, std::span<const std::byte> from) = 0;
  /// Queues a fill with a pattern of 1, 2 or 4 bytes. `to` and `bytes` are multiples of the pattern's size.
  virtual void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) = 0;

  /// Returns a fence that is reached when all commands queued so far have finished.
  virtual Ref<Fence> record() = 0;
  /// Makes later commands wait for a fence, which may belong to any back end. Does not block the host.
  virtual void wait(Ref<Fence> fence) = 0;

  /// Blocks until all commands have finished. Cheaper than waiting for a new fence, and may run commands on the calling
  /// thread.
  virtual void finish() = 0;
  /// Returns whether `finish` would return at once.
  virtual bool idle() = 0;

  /// Queues a pitched copy as one command.
  virtual IfSupported<> copy_rows(const Rows& /*rows*/) { return unsupported; }
  /// Copies from this stream's device to the device of `peer`, without going through the host.
  virtual IfSupported<> copy_with_peer(Stream& /*peer*/, Address /*to*/, Address /*from*/, std::size_t /*bytes*/) {
    return unsupported;
  }
  /// Queues a copy with a texture that this stream's device created.
  virtual void copy_texels(const TexelCopy& /*copy*/) {}
  /// Records the launches, fills and device-to-device copies that `commands` issues, for `replay`. The sequence may
  /// outlive this stream.
  virtual IfSupported<std::unique_ptr<Sequence>> prepare(const std::function<void(Stream&)>& /*commands*/) {
    return unsupported;
  }
  /// Queues a sequence that this stream prepared. The runtime keeps the sequence alive until it has run.
  virtual void replay(Sequence& /*sequence*/) {}

  /// Returns the driver's handles. If they include a stream, then from now on `finish` and `idle` must also cover the
  /// work that other code submits to that stream.
  virtual native_queue native() { return {}; }
  /// Calls `work` with the driver's handles. Whatever it submits through them is ordered like any other command.
  virtual void run_native(const std::function<void(const native_queue&)>& work) {
    finish();
    work({});
  }
};

/// The most by which the pool's chunk for a large buffer is larger than the buffer.
inline constexpr std::size_t chunk_overhead_bytes = std::size_t{4} << 20;

/// The most bytes in one buffer, and the driver's name for that limit.
struct BufferLimit {
  std::uint64_t bytes;
  const char* name;
};

/// A device's identity, features and limits.
struct Description {
  std::string model;
  std::string architecture;
  std::uint32_t version = 0;
  std::uint64_t features = 0;
  device_limits limits = {};
  /// True if the driver runs kernels on the CPU. Such a device is listed after `cpu`, and so is never the default.
  bool software = false;
  /// Identifies the driver's version for the disk cache, where `version` does not.
  std::string driver = {};
  /// The alignment of buffers in bytes. A power of two.
  std::size_t alignment = detail::abi::buffer_alignment;
  /// A chunk may be up to `chunk_overhead_bytes` larger than this.
  std::optional<BufferLimit> buffer_limit = {};
};

/// Is notified when a buffer is created or destroyed. On a device that has a watcher, the runtime leaves `gap_bytes`
/// between buffers, delays the reuse of freed memory, and never reuses memory that any queue may still be using.
class BufferWatcher {
 public:
  static constexpr std::size_t gap_bytes = 4096;

  virtual ~BufferWatcher() = default;
  virtual void created(Address start, std::size_t bytes) = 0;
  virtual void destroyed(Address start) = 0;
};

/// One device of a back end, which lives until the process ends. Before the first `create_stream` the runtime only asks
/// for its description, and the device should hold no driver resources.
class Device {
 public:
  virtual ~Device() = default;

  virtual Description describe() const = 0;
  /// A back end may ignore the priority.
  virtual std::unique_ptr<Stream> create_stream(priority level) = 0;

  /// Allocates a large chunk for the runtime's pool to divide, or returns 0 if memory is exhausted. The chunk is
  /// aligned to `buffer_alignment`, and its addresses overlap no host object and no other device's memory.
  virtual Address allocate(std::size_t bytes) = 0;
  /// Frees a chunk that no command uses any more. May block.
  virtual void free(Address chunk, std::size_t bytes) noexcept = 0;
  /// Releases the resources that the back end caches for reuse. May block.
  virtual void trim() {}
  /// Allocates pinned host memory, aligned to `buffer_alignment`. A `download` into it must not block the host.
  virtual std::byte* allocate_pinned(std::size_t bytes) = 0;
  virtual void free_pinned(std::byte* start, std::size_t bytes) noexcept = 0;
  /// Page-locks an existing host range, so that it behaves like pinned memory.
  virtual IfSupported<> lock_pages(void* /*start*/, std::size_t /*bytes*/) { return unsupported; }
  virtual void unlock_pages(void* /*start*/) noexcept {}
  /// Allocates a chunk of unified memory. Its addresses are null if memory is exhausted. `is_one_array` means that it
  /// will hold a single large block.
  virtual IfSupported<Unified> allocate_unified(std::size_t /*bytes*/, bool /*is_one_array*/) { return unsupported; }
  virtual void free_unified(Address chunk, std::size_t bytes) noexcept { free(chunk, bytes); }
  /// Returns about how many chunks of unified memory can exist at once.
  virtual std::size_t max_unified_chunks() const { return SIZE_MAX; }
  /// Returns whether commands can access a range that another library allocated.
  virtual IfSupported<bool> can_access(Address /*start*/, std::size_t /*bytes*/) { return unsupported; }
  /// Wraps a stream that the program made with the driver's own API.
  virtual IfSupported<std::unique_ptr<Stream>> adopt_stream(void* /*stream*/) { return unsupported; }
  /// Returns the driver's handle and offset for a device address.
  virtual native_range native(Address address) { return {reinterpret_cast<void*>(address), 0}; }
  /// Returns the device's buffer watcher, or null if it does not track individual buffers.
  virtual BufferWatcher* buffer_watcher() { return nullptr; }

  /// Creates a texture that any stream may use at once, on a device with `feature::texture_units`. It is null if memory
  /// is exhausted. The runtime keeps an unsupported one in software, so a back end may answer that only if its kernels'
  /// `has_software_textures` is true.
  virtual IfSupported<std::unique_ptr<Texture>> create_texture(const detail::abi::texture_description& /*described*/) {
    return unsupported;
  }

  /// Writes a tensor's descriptor for the tensor memory accelerator (TMA) to `map`. The runtime has validated the
  /// tensor.
  virtual IfSupported<> encode_tensor_map(const detail::abi::tensor& /*tensor*/,
                                          const detail::abi::pixel_walk* /*im2col*/, void* /*map*/) {
    return unsupported;
  }

  /// Returns whether the device can run the variant's `architecture`. The runtime has already matched its target,
  /// version and features.
  virtual bool runs(const image::Variant& variant) const = 0;
  /// Returns advice to append to the error for a kernel with no variant that this device runs. `others` are the
  /// kernel's variants for other chips of this target. Empty if compiling for the target's default chips would fix the
  /// error.
  virtual std::string advice(std::span<const image::Variant* const> /*others*/) const { return ""; }
  /// Loads a variant's code. Both arguments outlive the program. An error includes the driver's log, if there is one.
  virtual std::unique_ptr<Program> load(const image::Kernel& kernel, const image::Variant& variant) = 0;
  /// Loads a variant with a `foreign_entry`, which another compiler made.
  virtual IfSupported<std::unique_ptr<Program>> load_foreign(const image::Kernel& /*kernel*/,
                                                             const image::Variant& /*variant*/) {
    return unsupported;
  }

  /// Returns why the device is permanently lost, or null if it is not. The runtime submits nothing to a lost device.
  const std::string* loss_reason() { return published(loss_reason_); }

  /// Marks the device as lost and throws `device_lost`. A back end calls it when its driver reports an unrecoverable
  /// fault.
  [[noreturn]] void mark_lost(const std::string& reason) {
    std::call_once(first_loss_,
                   [&] { publish<const std::string>(loss_reason_, &(reason_ = reason + recent_kernels.describe())); });
    throw error(errc::device_lost, reason_);
  }

  RecentKernels recent_kernels;

 private:
  std::once_flag first_loss_;
  std::string reason_;
  const std::string* loss_reason_ = nullptr;
};

/// The result of discovery: the usable devices, and the reasons for skipping the others.
struct Devices : std::vector<std::unique_ptr<Device>> {
  /// One message for each device that the driver lists and Weft cannot use, with its model and the reason.
  std::vector<std::string> left_out;

  void leave_out(const std::string& model, const std::string& reason) {
    left_out.push_back(model + " is left out: " + reason);
  }

  /// Throws if there is no usable device. The message lists `left_out`, or is `otherwise` if no device was left out.
  void require_one(const std::string& otherwise) const {
    if (!empty()) return;
    std::string reasons;
    for (const std::string& each : left_out) reasons += (reasons.empty() ? "" : "; ") + each;
    throw error(errc::unsupported, reasons.empty() ? otherwise : reasons);
  }
};

/// A back end's entry points. Each back end defines one, named `registration`, in its own namespace.
struct Backend {
  weft::target target;
  /// Loads the driver and returns at least one device, best first. Throws with the reason if there is none.
  Devices (*discover)();
  /// Creates a device from the settings in a name such as "check:subgroup=8", and throws if they are invalid. Null for
  /// a target that takes no settings.
  std::unique_ptr<Device> (*configure)(std::string_view settings) = nullptr;
};

/// Returns all back ends in order of preference. The last two are `cpu` and `check`.
std::span<const Backend> all();

}  // namespace weft::runtime::backend

#define WEFT_DECLARE_REGISTRATION(name)       \
  namespace weft::runtime::name {             \
  extern const backend::Backend registration; \
  }
WEFT_TARGETS_BY_PREFERENCE(WEFT_DECLARE_REGISTRATION)
#undef WEFT_DECLARE_REGISTRATION
