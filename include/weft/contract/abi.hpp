// The boundary between the headers and the runtime library.
//
// No standard-library type and no exception crosses it, so one runtime serves programs built with
// libstdc++ and with libc++. Programs in the field call these functions: add to them, and append to
// the structures that the runtime owns, but change nothing.
#pragma once

#include <weft/contract/error.hpp>
#include <weft/contract/target.hpp>

#include <cstddef>
#include <cstdint>

namespace weft {

/// What a device can hold and launch.
struct device_limits {
  std::uint64_t memory_bytes;        ///< all of the device's memory
  std::uint32_t compute_units;       ///< multiprocessors or cores
  std::uint32_t subgroup_size;       ///< what `subgroup::size()` gives in a kernel
  std::uint32_t max_group_threads;   ///< threads in one group
  std::uint32_t max_group_size[3];   ///< threads along each axis of a group
  std::uint32_t max_groups[3];       ///< groups along each axis of a grid
  std::uint32_t max_shared_bytes;    ///< static and dynamic shared memory of one group
  std::uint32_t max_argument_bytes;  ///< all arguments or captures of one launch
};

/// Which candidate `launch_fastest` launched, and why.
struct tuning_choice {
  enum class basis : std::uint8_t { timed, remembered, first_that_fits };

  std::size_t index;
  basis why;
};

/// What a device's pool of memory holds.
struct memory_statistics {
  std::uint64_t buffers;
  std::uint64_t buffer_bytes;
  std::uint64_t peak_buffer_bytes;
  std::uint64_t pool_bytes;  ///< taken from the driver, with those of the buffers
};

/// How a launch would fill a device. What its driver does not tell is -1.
struct occupancy {
  std::uint32_t group_threads;      ///< of this launch
  std::uint32_t max_group_threads;  ///< of any launch of the kernel
  std::uint32_t shared_bytes;       ///< of a group
  std::int32_t resident_groups;     ///< on one compute unit at once
  std::int32_t registers;           ///< of a thread
  std::int32_t private_bytes;       ///< of a thread's arrays and spills
};

/// The driver's objects behind a queue. docs/interop.md gives their types, and those that a target lacks are null.
struct native_queue {
  void* device;
  void* context;
  void* stream;
  void* commands;  ///< only inside `with_native`
};

/// Where a range is for the driver: in a buffer object, or at an address with an offset of 0.
struct native_range {
  void* memory;
  std::size_t offset;
};

}  // namespace weft

#pragma GCC visibility push(default)
namespace weft::detail::abi {

struct device;
struct queue;
struct event;
struct graph;
struct lease;
struct module;

/// Why a call failed. It lives until the calling thread's next call.
struct failure {
  errc code;
  const char* message;
};

/// Null on success.
using status = const failure*;

struct device_info {
  const char* name;
  const char* model;
  const char* architecture;
  weft::target target;
  std::uint32_t version;
  std::uint64_t features;  ///< a union of `feature_bit`s
  device_limits limits;
};

/// A program's variable. At the first multiple of 8 bytes behind its initial value is a pointer for the runtime,
/// which starts null.
struct variable {
  const void* initial;
  std::uint64_t bytes;
};

/// What the compiler emits for each kernel.
struct kernel {
  const std::byte* image;     ///< starts with its own size
  void* state;                ///< the runtime's, set atomically on first use; starts null
  const variable* variables;  ///< as many as the image says
};

struct launch_shape {
  std::uint32_t groups[3];
  std::uint32_t group_size[3];
  std::uint64_t shared_bytes;
  /// If not zero, the runtime ignores `groups` and `group_size`, and picks a grid of whole groups
  /// that covers this many threads along x, `rows` along y and `planes` along z.
  std::uint64_t threads;
  std::uint32_t rows = 0, planes = 0;  ///< 0 if the kernel has no such dimension
};

struct candidate {
  kernel* code;
  launch_shape shape;
  const void* arguments;
};

/// A view and a box, outermost dimension first.
struct tensor {
  const void* data;
  std::uint32_t element_bytes, rank, swizzle_bytes;
  bool is_written;
  std::uint64_t extents[5];
  std::int64_t strides[5];  ///< in elements
  std::uint32_t box[5];
};

/// One side of a pitched copy, outermost dimension first.
struct box {
  const void* data;
  std::size_t extents[3];
  std::ptrdiff_t strides[3];  ///< in elements
};

enum class form : std::uint8_t { value, pointer, span };
enum class number : std::uint8_t { none, boolean, signed_integer, unsigned_integer, floating, brain_floating };

/// The last three describe a value, or the elements that a pointer or span leads to.
struct type {
  abi::form form;
  abi::number number;
  std::uint8_t is_const;
  std::uint32_t bytes;  ///< 0 for `void`
};

struct parameter {
  abi::type type;
  std::uint32_t offset;
};

struct argument {
  abi::type type;
  const void* data;   ///< where a value is; else the pointer itself
  std::size_t count;  ///< of a span's elements
};

/// The alignment of every allocation.
inline constexpr std::size_t buffer_alignment = 256;

/// Sets `found` to null past the last device.
status device_at(std::size_t index, device** found) noexcept;
status device_named(const char* name, device** found) noexcept;
status default_device(device** found) noexcept;
/// The compiler calls these for one kernel of each file, as the file is loaded and unloaded. The default device is one
/// that has code in those images.
void add_sample(const void* image) noexcept;
void remove_sample(const void* image) noexcept;
const device_info* describe(device* handle) noexcept;
/// Sets `reason` to why a target has no device here, or to null if it has one.
status absence_of(weft::target kind, const char** reason) noexcept;
/// Sets `reason` to why a device was left out of a target that has others, or to null past the last.
status left_out(weft::target kind, std::size_t index, const char** reason) noexcept;

status statistics_of(device* handle, memory_statistics* found) noexcept;
status trim(device* handle, std::uint64_t bytes_to_keep) noexcept;

status create_queue(device* owner, queue** created) noexcept;
void retain(queue* handle) noexcept;
void release(queue* handle) noexcept;
device* device_of(queue* handle) noexcept;
status wait(queue* handle) noexcept;
status wait(queue* handle, event* before) noexcept;

status record(queue* handle, event** created) noexcept;
void retain(event* handle) noexcept;
void release(event* handle) noexcept;
status wait(event* handle) noexcept;
status ready(event* handle, bool* finished) noexcept;
status elapsed(event* start, event* stop, double* seconds) noexcept;

/// `count` may be zero, which gives null.
status allocate(queue* handle, std::size_t count, std::size_t element_size, void** address) noexcept;
void deallocate(device* owner, void* address) noexcept;
/// Where a device keeps its copy of a `variable`, which it makes on first use.
status variable_address(device* owner, const void* initial, std::size_t bytes, void** address) noexcept;
/// With `blocking`, returns when it has finished with any host range.
status copy(queue* handle, const void* from, std::size_t from_count, void* to, std::size_t to_count,
            std::size_t element_size, bool blocking) noexcept;
status fill(queue* handle, void* to, std::size_t count, const void* element, std::size_t element_size) noexcept;
/// Fails unless the range lies within one buffer of the queue's device. The message starts "`caller`: `role`".
status check_range(queue* handle, const void* start, std::size_t count, std::size_t element_size, const char* caller,
                   const char* role) noexcept;

status has_target(kernel* code, weft::target kind, bool* found) noexcept;
status launch(queue* handle, kernel* code, const launch_shape* shape, const void* arguments) noexcept;
/// Whether a thread of the kernel can fail on that target.
status can_fail(kernel* code, weft::target kind, bool* found) noexcept;

status launch_fastest(queue* handle, const candidate* candidates, std::size_t count, const std::size_t* sizes,
                      std::size_t size_count, tuning_choice* choice) noexcept;
void set_tuning(bool enabled) noexcept;

/// `map` has 128 bytes, aligned to 64.
status encode_tensor_map(queue* handle, const tensor* described, void* map) noexcept;

status copy_box(queue* handle, const box* from, const box* to, std::size_t element_size, bool blocking) noexcept;
status occupancy_of(queue* handle, kernel* code, const launch_shape* shape, occupancy* found) noexcept;

// Memory from outside the pool. A lease may be null.
status allocate_pinned(queue* handle, std::size_t count, std::size_t element_size, lease** created,
                       void** host) noexcept;
status allocate_unified(queue* handle, std::size_t count, std::size_t element_size, lease** created, void** address,
                        void** host) noexcept;
status lock_pages(queue* handle, const void* start, std::size_t bytes, lease** created) noexcept;
/// Unless it fails, calls `give_back(owner)` once the lease has ended and the device has finished with the range.
status adopt(queue* handle, const void* start, std::size_t count, std::size_t element_size, void (*give_back)(void*),
             void* owner, lease** created) noexcept;
void end(lease* handle) noexcept;

/// Until `stop_recording`, the calling thread's work for this queue goes into the graph.
status start_recording(queue* handle, graph** created) noexcept;
status stop_recording(graph* handle, bool is_complete) noexcept;
status replay(graph* handle) noexcept;
void retain(graph* handle) noexcept;
void release(graph* handle) noexcept;

status adopt_stream(device* owner, void* stream, queue** created) noexcept;
status native_of(queue* handle, native_queue* found) noexcept;
status native_of(queue* handle, const void* start, std::size_t bytes, native_range* found) noexcept;
status with_native(queue* handle, void (*work)(const native_queue*, void*), void* state) noexcept;

// Modules and their kernels last until the process ends. Where a `path` is not null, the bytes are that file's.
status open_module(const char* path, const void* bytes, std::size_t size, module** opened) noexcept;
/// Null past the last.
kernel* kernel_at(module* handle, std::size_t index) noexcept;
status find_kernel(module* handle, const char* name, kernel** found) noexcept;
status load_foreign(queue* handle, const char* path, const void* bytes, std::size_t size, const char* name,
                    const type* parameters, std::size_t count, kernel** loaded) noexcept;
// These take only kernels from the three above.
const char* name_of(kernel* code) noexcept;
status launch_by_name(queue* handle, kernel* code, const launch_shape* shape, const argument* arguments,
                      std::size_t count) noexcept;

}  // namespace weft::detail::abi
#pragma GCC visibility pop

namespace weft::detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void raise(errc code, const char* message) { throw error(code, message); }

inline void check(abi::status failed) {
  if (failed != nullptr) raise(failed->code, failed->message);
}

/// A counted reference to a queue, an event or a graph. A move copies, so no handle is ever left dangling.
template <class Object> class shared_handle {
 public:
  shared_handle() = default;
  explicit shared_handle(Object* adopted) noexcept : object_(adopted) {}
  shared_handle(const shared_handle& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) abi::retain(object_);
  }
  shared_handle& operator=(shared_handle other) noexcept {
    Object* const old = object_;
    object_ = other.object_;
    other.object_ = old;
    return *this;
  }
  ~shared_handle() {
    if (object_ != nullptr) abi::release(object_);
  }

  Object* get() const noexcept { return object_; }
  friend bool operator==(const shared_handle&, const shared_handle&) = default;

 private:
  Object* object_ = nullptr;
};

}  // namespace weft::detail
