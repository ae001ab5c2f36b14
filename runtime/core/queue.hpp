// What a `weft::queue` refers to. It validates each request and passes it to a back end's stream.
#pragma once

#include "runtime/core/event.hpp"
#include "runtime/core/host_tasks.hpp"
#include "runtime/launch/grid_kinds.hpp"
#include "runtime/launch/kernel.hpp"

namespace weft::runtime {

/// Returns `count * element_size`. Throws if the product overflows.
std::size_t checked_bytes(std::size_t count, std::size_t element_size);

class Queue : public RefCounted {
 public:
  enum class Purpose : std::uint8_t {
    general,
    trials,       ///< for timing tuning candidates; printf output is dropped
    own_buffers,  ///< accesses only buffers that it allocates, and so never waits for another queue
    standard,     ///< runs the standard's parallel algorithms, whose ranges may be any host memory on `cpu`
  };

  explicit Queue(Device& device, Purpose purpose = Purpose::general, priority level = priority::normal);
  /// Wraps an existing stream of the driver, which other code may use too.
  Queue(Device& device, void* adopted_stream);
  /// Waits for all work, and prints any failure that was never thrown.
  ~Queue() override;

  Device& device() const { return device_; }

  /// Allocates a buffer from the device's pool. Returns 0 if the size is 0.
  Address allocate(std::size_t count, std::size_t element_size);
  void copy(const void* from, std::size_t from_count, void* to, std::size_t to_count, std::size_t element_size,
            bool blocking);
  void fill(Address to, std::size_t count, std::span<const std::byte> element);
  void check_range(Address start, std::size_t count, std::size_t element_size, const char* caller, const char* role);
  void launch(detail::abi::kernel& code, const detail::abi::launch_shape& shape, const void* arguments,
              GridKind kind = GridKind::ordinary);
  /// Launches a loaded kernel. The grid must not be empty, and the arguments must end with the addresses of the
  /// kernel's variables.
  void launch(const LoadedKernel& loaded, const detail::abi::launch_shape& shape, const void* arguments,
              GridKind kind = GridKind::ordinary);
  /// Validates a launch and throws as `launch` would, but submits nothing.
  const LoadedKernel& check_launch(detail::abi::kernel& code, const detail::abi::launch_shape& shape,
                                   const void* arguments);

  void add_host_task(HostFunction function);

  Ref<Event> record();
  void wait(const Event& before);
  void wait();

  native_queue native();

  // The remaining members are for use inside the runtime.

  /// Returns the graph that is recording this thread's commands, or null.
  backend::Stream* recording() const {
    return recordings_.load(std::memory_order_relaxed) != 0 ? find_recording() : nullptr;
  }
  /// Throws if this thread is recording a graph. `action` follows "cannot" in the message.
  void refuse_if_recording(const char* action) const;

  /// Calls `commands` with the graph that is recording, or else with the queue's stream.
  template <class Commands> void submit(const Commands& commands) {
    backend::Stream* const graph = recording();
    graph != nullptr ? commands(*graph) : timeline_->submit(commands);
  }
  Timeline& timeline() const { return *timeline_; }
  /// Waits for all work and ignores errors. A call that is about to throw uses it to stop borrowing a host range.
  void finish_quietly() noexcept;
  /// Makes later work wait for everything submitted to `other` so far. The failures of `other` are not propagated.
  void follow(Queue& other);
  /// Returns the helper queue that this queue uses for copies on `device`, or this queue if that is its own device.
  Queue& peer_queue_on(Device& device);

  /// Returns the device whose buffer contains a range, or null for host memory. Throws if the range is invalid.
  Device* owner_of(const char* role, Address start, std::size_t bytes);

 private:
  friend class Graph;

  Queue(Device& device, std::unique_ptr<backend::Stream> stream, Purpose purpose);

  backend::Stream* find_recording() const;
  /// Returns true for a range in a buffer of this device, and false for host memory. Throws for any other range.
  bool is_on_device(const char* role, Address start, std::size_t bytes);

  Device& device_;
  const Purpose purpose_;
  const Ref<Timeline> timeline_;
  const Ref<Reports> reports_;
  HostTasks host_tasks_{*timeline_, *reports_};
  std::atomic<std::uint64_t> launches_ = 0;  ///< counts the launches of variants that take a context
  std::atomic<std::size_t> recordings_ = 0;  ///< the number of graphs that any thread is recording from this queue

  std::mutex peer_queues_mutex_;
  std::map<const Device*, Ref<Queue>> peer_queues_;
};

}  // namespace weft::runtime
