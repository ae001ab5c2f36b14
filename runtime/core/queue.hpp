// What a `weft::queue` refers to: it checks each request, and passes it to a stream.
#pragma once

#include "runtime/core/event.hpp"
#include "runtime/launch/kernel.hpp"

namespace weft::runtime {

/// Throws if the product overflows.
std::size_t checked_bytes(std::size_t count, std::size_t element_size);

class Queue : public Counted {
 public:
  enum class Purpose : std::uint8_t {
    general,
    trials,       ///< its kernels' output is dropped
    own_buffers,  ///< it touches only what it allocates, and so never waits for another queue
  };

  explicit Queue(Device& device, Purpose purpose = Purpose::general);
  /// On a stream of the driver's, which others use too.
  Queue(Device& device, void* adopted_stream);
  /// Waits, and reports a failure that nobody saw.
  ~Queue() override;

  Device& device() const { return device_; }

  /// 0 if there are no bytes.
  Address allocate(std::size_t count, std::size_t element_size);
  void copy(const void* from, std::size_t from_count, void* to, std::size_t to_count, std::size_t element_size,
            bool blocking);
  void fill(Address to, std::size_t count, std::span<const std::byte> element);
  void check_range(Address start, std::size_t count, std::size_t element_size, const char* caller, const char* role);
  void launch(detail::abi::kernel& code, const detail::abi::launch_shape& shape, const void* arguments);
  /// The launch is not empty, and its arguments end with the addresses of the kernel's variables.
  void launch(const LoadedKernel& loaded, const detail::abi::launch_shape& shape, const void* arguments);
  /// Throws what `launch` would, and submits nothing.
  const LoadedKernel& check_launch(detail::abi::kernel& code, const detail::abi::launch_shape& shape,
                                   const void* arguments);

  Ref<Event> record();
  void wait(const Event& before);
  void wait();

  native_queue native();

  // The rest is for the runtime's other parts.

  /// The graph that takes this thread's commands, if any.
  backend::Stream* recording() const {
    return recordings_.load(std::memory_order_relaxed) != 0 ? find_recording() : nullptr;
  }
  /// `action` completes "cannot ...".
  void refuse_if_recording(const char* action) const;

  /// Runs `commands(stream)`.
  template <class Commands> void submit(const Commands& commands) {
    backend::Stream* const graph = recording();
    graph != nullptr ? commands(*graph) : timeline_->submit(commands);
  }
  Timeline& timeline() const { return *timeline_; }
  /// For a call that is about to throw, and must first have finished with a host range.
  void finish_quietly() noexcept;
  /// Makes later work wait for what another queue has so far. That queue keeps its failures to itself.
  void follow(Queue& other);
  /// This queue, or one of its own on another device, for its copies with that.
  Queue& deputy_on(Device& device);

  /// The device in whose buffer a range is, or null for the host. Throws if it is in neither.
  Device* owner_of(const char* role, Address start, std::size_t bytes);

 private:
  friend class Graph;

  Queue(Device& device, std::unique_ptr<backend::Stream> stream, Purpose purpose);

  backend::Stream* find_recording() const;
  /// Whether a range is in a buffer and not on the host. Throws if it is in neither, or on another device.
  bool is_on_device(const char* role, Address start, std::size_t bytes);

  Device& device_;
  const Ref<Timeline> timeline_;
  const Ref<Reports> reports_;
  std::atomic<std::uint64_t> launches_ = 0;  ///< of variants that take a context
  std::atomic<std::size_t> recordings_ = 0;  ///< in any thread

  std::mutex deputies_mutex_;
  std::map<const Device*, Ref<Queue>> deputies_;
};

}  // namespace weft::runtime
