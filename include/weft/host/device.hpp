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

/// A GPU, or all the cores of the processor. A copyable handle.
class device {
 public:
  /// The device that WEFT_DEVICE names, else the best real GPU, else `cpu`.
  device() { detail::check(detail::abi::default_device(&handle_)); }
  /// A target ("cuda", for its first device) or a name ("cuda:1"). Throws if it is absent.
  explicit device(const std::string& name) { detail::check(detail::abi::device_named(name.c_str(), &handle_)); }

  /// What picks this device: "cuda:0", "cpu".
  std::string name() const { return info().name; }
  /// What its maker calls it: "NVIDIA H100 80GB HBM3".
  std::string model() const { return info().model; }
  /// Its instruction set: "sm_90", "x86_64".
  std::string architecture() const { return info().architecture; }
  weft::target target() const noexcept { return info().target; }
  /// What `weft::target_version()` gives in a kernel here.
  std::uint32_t version() const noexcept { return info().version; }
  bool has(feature wanted) const noexcept { return (info().features & detail::feature_bit(wanted)) != 0; }
  const device_limits& limits() const noexcept { return info().limits; }

  memory_statistics memory() const {
    memory_statistics found{};
    detail::check(detail::abi::statistics_of(handle_, &found));
    return found;
  }

  /// Gives the pool's unused chunks back to the driver, all but `bytes_to_keep`. Those that queues may still be using
  /// stay.
  void trim(std::uint64_t bytes_to_keep = 0) const { detail::check(detail::abi::trim(handle_, bytes_to_keep)); }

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

/// Every device present, best first.
inline std::vector<device> devices() {
  std::vector<device> all;
  for (;;) {
    detail::abi::device* next = nullptr;
    detail::check(detail::abi::device_at(all.size(), &next));
    if (next == nullptr) return all;
    all.push_back(detail::access::make<device>(next));
  }
}

/// Why this machine has no device of a target; empty if it has one.
inline std::string why_absent(target kind) {
  const char* reason = nullptr;
  detail::check(detail::abi::absence_of(kind, &reason));
  return reason == nullptr ? "" : reason;
}

/// The model of each device that Weft cannot use, and why, where a target has another that it can.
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
