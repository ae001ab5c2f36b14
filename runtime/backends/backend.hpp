// The contract between the runtime and a back end.
//
// The runtime checks everything that a user can get wrong, pools memory, and collects what kernels
// report. A back end only translates. It throws `weft::error` when its driver does fail, and any
// of its functions may be called from several threads at once.
#pragma once

#include "contract/kernel.hpp"
#include "contract/report.hpp"
#include "contract/target_order.hpp"
#include "runtime/core/recent_kernels.hpp"
#include "runtime/core/ref_counted.hpp"
#include "runtime/memory/address.hpp"

#include <weft/contract/abi.hpp>

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::runtime::backend {

/// The result of a function that a back end need not provide, or provides only for some arguments. It is
/// `unsupported` if the back end has done nothing, and the runtime then takes a slower way or reports the error.
struct Done {};
template <class Result = Done> using IfSupported = std::optional<Result>;
inline constexpr Done done;
inline constexpr std::nullopt_t unsupported = std::nullopt;

/// A point in a stream. It may outlive the stream.
class Fence : public Counted {
 public:
  /// Blocks until the stream's earlier commands have finished, and their writes to the host are visible.
  /// Runs none of them itself. No driver's callback may call it, since it could hold up the callback that it needs.
  virtual void wait() = 0;
  /// Whether `wait` would return at once. A fence becomes ready without any further call.
  virtual bool ready() = 0;
  /// The runtime has waited for both fences, and they are of one device.
  virtual double seconds_since(const Fence& start) const = 0;

  /// How a stream waits for a fence that is not its driver's.
  void wait_ignoring_failure() noexcept {
    try {
      wait();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the fence's own queue reports it
    }
  }
};

/// A variant's code, loaded on one device. The runtime never destroys one that it has launched.
class Program {
 public:
  virtual ~Program() = default;

  /// At most the device's limit, and less if the code needs many registers.
  virtual std::uint32_t max_group_threads() const = 0;

  /// Of a foreign kernel that has one.
  virtual std::optional<std::array<std::uint32_t, 3>> fixed_group_size() const { return std::nullopt; }
  /// Fills in what the driver tells, for a launch that is valid.
  virtual void measure(std::uint32_t /*dynamic_shared_bytes*/, occupancy& /*found*/) {}

  /// Once for each `FailureRecord`: what failed, if the program and not its variant has the text of that number.
  virtual std::optional<std::string> take_failure(std::uint32_t /*text*/) { return std::nullopt; }
};

/// The grid is not empty, and is within the limits of the device and the program. Every pointer
/// that the kernel is known to follow is null or points into memory from `Device::allocate`.
struct Launch {
  Program* program;
  std::array<std::uint32_t, 3> groups;
  std::array<std::uint32_t, 3> group_size;
  const void* arguments;
  image::LaunchContext context;
  bool is_foreign = false;  ///< the program is from `Device::load_foreign`
  std::uint32_t argument_bytes = 0;
};

/// A pitched copy. Neither pitch is less than a row.
struct Rows {
  enum class Way : std::uint8_t { upload, download, copy };

  Way way;
  Address to, from;
  std::size_t bytes, count, to_pitch, from_pitch;
};

/// Commands that a driver has prepared for running many times.
class Sequence {
 public:
  virtual ~Sequence() = default;
};

/// Memory that both sides can use, at the address that each has for it.
struct Unified {
  Address device = 0;
  std::byte* host = nullptr;
};

inline constexpr std::size_t max_write_bytes = 4096;

/// Runs commands in order, and makes each one's writes visible to the next.
///
/// A command should return before it runs, but may wait for earlier ones if the driver has no room
/// for it or cannot reach a host range later. The runtime passes no empty range and none that
/// overlap, keeps each device range inside one allocation, and reuses no memory that a command may
/// still touch. It calls `finish` before it destroys a stream.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Copies the arguments before it returns. Once warm, allocates nothing.
  virtual void launch(const Launch& launch) = 0;

  /// These two borrow the host range, and touch it only in their turn.
  virtual void upload(Address to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, Address from, std::size_t bytes) = 0;
  virtual void copy(Address to, Address from, std::size_t bytes) = 0;
  /// Uploads at most `max_write_bytes`, and has finished with `from` when it returns.
  virtual void write(Address to, std::span<const std::byte> from) = 0;
  /// Repeats a pattern of 1, 2 or 4 bytes, whose size divides `to` and `bytes`.
  virtual void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) = 0;

  virtual Ref<Fence> record() = 0;
  /// Holds back later commands, but not the host, until a fence of any back end is reached.
  virtual void wait(Ref<Fence> fence) = 0;

  /// As waiting for a new fence, but cheaper. May run commands on the calling thread.
  virtual void finish() = 0;
  /// Whether `finish` would return at once.
  virtual bool idle() = 0;

  /// Queues a pitched copy as one command.
  virtual IfSupported<> copy_rows(const Rows& /*rows*/) { return unsupported; }
  /// Copies from this stream's device to the device of `peer`, without going through the host.
  virtual IfSupported<> copy_with_peer(Stream& /*peer*/, Address /*to*/, Address /*from*/, std::size_t /*bytes*/) {
    return unsupported;
  }
  /// Records the launches, fills and device-to-device copies that `commands` gives to a stream, for `replay`.
  /// The sequence may outlive this stream.
  virtual IfSupported<std::unique_ptr<Sequence>> prepare(const std::function<void(Stream&)>& /*commands*/) {
    return unsupported;
  }
  /// Takes one that this stream prepared, and that stays until it has run.
  virtual void replay(Sequence& /*sequence*/) {}

  /// From then on, `finish` and `idle` also cover what others give to a stream that is among the handles.
  virtual native_queue native() { return {}; }
  /// What `work` gives the driver through the handles is a command like any other.
  virtual void run_native(const std::function<void(const native_queue&)>& work) {
    finish();
    work({});
  }
};

struct Description {
  std::string model;
  std::string architecture;
  std::uint32_t version = 0;
  std::uint64_t features = 0;
  device_limits limits = {};
  /// A driver that runs on the processor. The device is listed after `cpu`, and so is never the default.
  bool software = false;
  /// Changes with the driver's version, if `version` does not.
  std::string driver = {};
  /// Of buffers. A power of two.
  std::size_t alignment = detail::abi::buffer_alignment;
};

/// Hears of each buffer. The runtime leaves wide gaps between such a device's buffers, reuses their memory late,
/// and never while even the same queue may still be using it.
class BufferWatcher {
 public:
  static constexpr std::size_t gap_bytes = 4096;

  virtual ~BufferWatcher() = default;
  virtual void created(Address start, std::size_t bytes) = 0;
  virtual void destroyed(Address start) = 0;
};

/// Lives until the process ends. Until its first stream is made, it should hold no driver resources,
/// and the runtime only asks for its description.
class Device {
 public:
  virtual ~Device() = default;

  virtual Description describe() const = 0;
  virtual std::unique_ptr<Stream> create_stream() = 0;

  /// A large chunk for the runtime to divide, or 0 if memory is exhausted. It is aligned to
  /// `buffer_alignment`, and its addresses are those of no host object and of no other device.
  virtual Address allocate(std::size_t bytes) = 0;
  /// No command still uses the chunk. May block.
  virtual void free(Address chunk, std::size_t bytes) noexcept = 0;
  /// Lets go of what the back end keeps only for reuse. May block.
  virtual void trim() {}
  /// Host memory, aligned as a chunk is, that a `download` fills without making the host wait.
  virtual std::byte* allocate_pinned(std::size_t bytes) = 0;
  virtual void free_pinned(std::byte* start, std::size_t bytes) noexcept = 0;
  /// Page-locks a host range, so that it behaves as pinned memory does.
  virtual IfSupported<> lock_pages(void* /*start*/, std::size_t /*bytes*/) { return unsupported; }
  virtual void unlock_pages(void* /*start*/) noexcept {}
  /// Allocates a chunk of unified memory for one buffer. Its addresses are null if memory is exhausted.
  virtual IfSupported<Unified> allocate_unified(std::size_t /*bytes*/) { return unsupported; }
  virtual void free_unified(Address chunk, std::size_t bytes) noexcept { free(chunk, bytes); }
  /// Whether commands can use a range that another library allocated.
  virtual IfSupported<bool> reaches(Address /*start*/, std::size_t /*bytes*/) { return unsupported; }
  /// Wraps a stream that the program made with the driver's own API.
  virtual IfSupported<std::unique_ptr<Stream>> adopt_stream(void* /*stream*/) { return unsupported; }
  virtual native_range native(Address address) { return {reinterpret_cast<void*>(address), 0}; }
  virtual BufferWatcher* buffer_watcher() { return nullptr; }

  /// Writes the descriptor of a tensor, which the runtime has checked, for the tensor memory accelerator.
  virtual IfSupported<> encode_tensor_map(const detail::abi::tensor& /*tensor*/, void* /*map*/) { return unsupported; }

  /// Whether the variant's `architecture` suits. The runtime has matched target, version and features.
  virtual bool runs(const image::Variant& variant) const = 0;
  /// Ends a message that the device runs none of a kernel's variants for its target, with what would help. Empty if
  /// compiling for the target's default chips would.
  virtual std::string advice(std::span<const image::Variant* const> /*others*/) const { return ""; }
  /// Both arguments outlive the program. An error holds the driver's log, if there is one.
  virtual std::unique_ptr<Program> load(const image::Kernel& kernel, const image::Variant& variant) = 0;
  /// Loads a variant with a `foreign_entry`, which another compiler made.
  virtual IfSupported<std::unique_ptr<Program>> load_foreign(const image::Kernel& /*kernel*/,
                                                             const image::Variant& /*variant*/) {
    return unsupported;
  }

  /// Why the device can never be used again, or null. The runtime then starts nothing more on it.
  const std::string* loss() { return published(loss_); }

  /// For the back end to call when its driver reports a fault from which there is no return.
  [[noreturn]] void lose(const std::string& reason) {
    std::call_once(first_loss_,
                   [&] { publish<const std::string>(loss_, &(reason_ = reason + recent_kernels.describe())); });
    throw error(errc::device_lost, reason_);
  }

  RecentKernels recent_kernels;

 private:
  std::once_flag first_loss_;
  std::string reason_;
  const std::string* loss_ = nullptr;
};

struct Devices : std::vector<std::unique_ptr<Device>> {
  /// For each further device that the driver lists and Weft cannot use: its model, and why not.
  std::vector<std::string> left_out;

  void leave_out(const std::string& model, const std::string& reason) {
    left_out.push_back(model + " is left out: " + reason);
  }

  /// Throws if there is no device, with the reasons for those left out, or else with `otherwise`.
  void require_one(const std::string& otherwise) const {
    if (!empty()) return;
    std::string reasons;
    for (const std::string& each : left_out) reasons += (reasons.empty() ? "" : "; ") + each;
    throw error(errc::unsupported, reasons.empty() ? otherwise : reasons);
  }
};

/// What a back end offers to the runtime. Each defines one, named `registration`, in its own namespace.
struct Backend {
  weft::target target;
  /// Loads the driver and gives at least one device, best first; or throws why there is none.
  Devices (*discover)();
  /// If the target's name may be followed by settings: a further device with those, or throws what is wrong.
  std::unique_ptr<Device> (*configure)(std::string_view settings) = nullptr;
};

/// In order of preference, with `cpu` and then `check` last.
std::span<const Backend> all();

}  // namespace weft::runtime::backend

#define WEFT_DECLARE_REGISTRATION(name)       \
  namespace weft::runtime::name {             \
  extern const backend::Backend registration; \
  }
WEFT_TARGETS_BY_PREFERENCE(WEFT_DECLARE_REGISTRATION)
#undef WEFT_DECLARE_REGISTRATION
