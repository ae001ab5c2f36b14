// What a `weft::queue` refers to: it checks each request, and passes it to a stream.
#pragma once

#include "runtime/event.hpp"
#include "runtime/kernel.hpp"

namespace weft::runtime {

class Queue : public Counted {
 public:
  explicit Queue(Device& device, Reports::Output output = Reports::Output::printed);
  /// Waits, and prints a failure that nobody saw.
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

 private:
  /// Whether a range is in a buffer and not on the host. Throws if it is in neither.
  bool is_on_device(const char* role, Address start, std::size_t bytes);

  Device& device_;
  const Ref<Timeline> timeline_;
  const Ref<Reports> reports_;
  std::atomic<std::uint64_t> launches_ = 0;  ///< of variants that take a context
};

}  // namespace weft::runtime
