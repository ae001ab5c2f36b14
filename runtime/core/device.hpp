// A back end's device, with what the runtime keeps for it.
#pragma once

#include "runtime/memory/leases.hpp"
#include "runtime/memory/staging.hpp"

namespace weft::runtime {

/// Never destroyed.
class Device {
 public:
  Device(weft::target kind, std::string name, std::unique_ptr<backend::Device> backend, std::uint64_t hidden_features);

  const std::string& name() const { return name_; }
  const detail::abi::device_info& info() const { return info_; }
  const device_limits& limits() const { return info_.limits; }
  bool is_software() const { return description_.software; }
  /// What a kernel's speed depends on, as a key for the disk cache.
  std::string identity() const;

  backend::Device& backend() { return *backend_; }
  MemoryPool& memory() { return memory_; }
  Leases& leases() { return leases_; }
  /// In the pool or in a lease.
  Location locate(Address address) {
    const Location pooled = memory_.locate(address);
    return pooled.kind == Location::Kind::outside ? leases_.locate(address) : pooled;
  }
  Staging& staging() { return staging_; }

  void throw_if_lost() {
    if (const std::string* const reason = backend_->loss()) throw error(errc::device_lost, *reason);
  }

  /// For an address in none of this device's buffers: what it points to, as words to follow
  /// "points", if that is any device's memory.
  std::optional<std::string> explain_stray(Address address, Location location) const;

 private:
  const std::string name_;
  const std::unique_ptr<backend::Device> backend_;
  const backend::Description description_;
  const detail::abi::device_info info_;
  MemoryPool memory_;
  Leases leases_{memory_};
  Staging staging_;
};

}  // namespace weft::runtime
