// A back end's device, together with its memory pools, leases, staging memory and textures.
#pragma once

#include "runtime/memory/leases.hpp"
#include "runtime/memory/staging.hpp"
#include "runtime/memory/unified_pool.hpp"
#include "runtime/textures/texture_table.hpp"

namespace weft::runtime {

/// The runtime's state for one device. Never destroyed.
class Device {
 public:
  Device(weft::target kind, std::string name, std::unique_ptr<backend::Device> backend, std::uint64_t hidden_features);

  const std::string& name() const { return name_; }
  const detail::abi::device_info& info() const { return info_; }
  const device_limits& limits() const { return info_.limits; }
  bool is_software() const { return description_.software; }
  /// Whether any address of the host's works in the device's kernels.
  bool shares_host_memory() const { return info_.target == target::cpu || info_.target == target::check; }
  /// Returns everything that a kernel's speed depends on, as a key for the disk cache.
  std::string identity() const;

  backend::Device& backend() { return *backend_; }
  MemoryPool& memory() { return memory_; }
  Leases& leases() { return leases_; }
  UnifiedPool& unified() { return unified_; }
  const UnifiedPool& unified() const { return unified_; }
  /// Looks an address up in the pools, and then in the leases.
  Location locate(Address address) {
    if (unified_.owns(address)) return unified_.locate(address);
    const Location pooled = memory_.locate(address);
    return pooled.kind == Location::Kind::outside ? leases_.locate(address) : pooled;
  }
  /// Returns a range that holds every address that the device's kernels may follow. It never shrinks. Takes no lock.
  backend::Span address_bounds() { return memory_.bounds().span(); }
  Staging& staging() { return staging_; }
  TextureTable& textures() { return textures_; }
  const TextureTable& textures() const { return textures_; }

  void throw_if_lost() {
    if (const std::string* const reason = backend_->loss_reason()) throw error(errc::device_lost, *reason);
  }

  /// Explains an address that is in none of this device's live buffers, as text to follow "points" in an error. Returns
  /// nothing if the address is in no device's memory.
  std::optional<std::string> explain_stray(Address address, Location location) const;

 private:
  const std::string name_;
  const std::unique_ptr<backend::Device> backend_;
  const backend::Description description_;
  const detail::abi::device_info info_;
  MemoryPool memory_;
  Leases leases_{memory_};
  UnifiedPool unified_{*backend_, memory_, description_.limits.memory_bytes};
  Staging staging_;
  TextureTable textures_;
};

}  // namespace weft::runtime
