// Finding devices and asking what they can do.
#pragma once

#include <weft/contract/abi.hpp>
#include <weft/contract/operands.hpp>
#include <weft/host/access.hpp>

#include <string>
#include <vector>

namespace weft {

class queue;

template <class T, space Space> class device_variable;

/// A copyable handle to a GPU, or to all the cores of the CPU.
class device {
 public:
  /// Opens the default device: the one that WEFT_DEVICE names, or else the best real GPU, or else `cpu`.
  device() { detail::check(detail::abi::default_device(&handle_)); }
  /// Opens a device by its name, such as "cuda:1", or the first device of a target, such as "cuda". Throws if there is
  /// no such device.
  explicit device(const std::string& name) { detail::check(detail::abi::device_named(name.c_str(), &handle_)); }

  /// Returns the name that selects this device, such as "cuda:0" or "cpu".
  std::string name() const { return info().name; }
  /// Returns the maker's name for the device, such as "NVIDIA H100 80GB HBM3".
  std::string model() const { return info().model; }
  /// Returns the name of the device's instruction set, such as "sm_90" or "x86_64".
  std::string architecture() const { return info().architecture; }
  /// Returns the target that the device belongs to.
  weft::target target() const noexcept { return info().target; }
  /// Returns the value that `weft::target_version()` has in a kernel on this device.
  std::uint32_t version() const noexcept { return info().version; }
  /// Returns whether the device has a feature.
  bool has(feature wanted) const noexcept { return (info().features & detail::feature_bit(wanted)) != 0; }
  /// Returns the limits on the device's memory and launches.
  const device_limits& limits() const noexcept { return info().limits; }

  /// Returns how much memory the device's pool holds, and how much of it buffers use.
  memory_statistics memory() const {
    memory_statistics found{};
    detail::check(detail::abi::statistics_of(handle_, &found));
    return found;
  }

  /// Returns the pool's unused memory to the driver, except for `bytes_to_keep`. Memory that queues may still be using
  /// stays in the pool.
  void trim(std::uint64_t bytes_to_keep = 0) const { detail::check(detail::abi::trim(handle_, bytes_to_keep)); }

  /// Returns the size in bytes of the heap from which this device's kernels allocate with `new` and `malloc`.
  std::uint64_t heap_size() const {
    std::uint64_t bytes = 0;
    detail::check(detail::abi::heap_size(handle_, &bytes));
    return bytes;
  }

  /// Sets the size of the heap, in place of WEFT_HEAP_SIZE or the default. Waits for the kernels that use the heap, and
  /// throws if they have left any of it allocated.
  void set_heap_size(std::uint64_t bytes) const { detail::check(detail::abi::set_heap_size(handle_, bytes)); }

  /// Returns the most bytes of stack that one thread's recursive calls may take.
  std::uint64_t stack_limit() const {
    std::uint64_t bytes = 0;
    detail::check(detail::abi::stack_limit(handle_, &bytes));
    return bytes;
  }

  /// Sets the stack limit, in place of WEFT_STACK_LIMIT or the default. Waits for the kernels that use the heap.
  void set_stack_limit(std::uint64_t bytes) const { detail::check(detail::abi::set_stack_limit(handle_, bytes)); }

  /// Two handles are equal if they refer to the same device.
  friend bool operator==(const device&, const device&) = default;

 private:
  friend class queue;
  friend struct detail::access;
  friend queue adopt_stream(const device& owner, void* stream);
  template <class T> friend class buffer;
  template <class T, space Space> friend class device_variable;

  explicit device(detail::abi::device* handle) noexcept : handle_(handle) {}

  const detail::abi::device_info& info() const noexcept { return *detail::abi::describe(handle_); }

  detail::abi::device* handle_ = nullptr;
};

/// Returns every device on this machine, with the best first.
inline std::vector<device> devices() {
  std::vector<device> all;
  for (;;) {
    detail::abi::device* next = nullptr;
    detail::check(detail::abi::device_at(all.size(), &next));
    if (next == nullptr) return all;
    all.push_back(detail::access::make<device>(next));
  }
}

/// Returns why this machine has no device of a target, or an empty string if it has one.
inline std::string why_absent(target kind) {
  const char* reason = nullptr;
  detail::check(detail::abi::absence_of(kind, &reason));
  return reason == nullptr ? "" : reason;
}

/// Returns the model of each device of a target that Weft cannot use, with the reason. It applies to a target that has
/// another, usable device.
inline std::vector<std::string> why_left_out(target kind) {
  std::vector<std::string> all;
  for (;;) {
    const char* next = nullptr;
    detail::check(detail::abi::left_out(kind, all.size(), &next));
    if (next == nullptr) return all;
    all.emplace_back(next);
  }
}

}  // namespace weft
