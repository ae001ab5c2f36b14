// Unified memory on a device whose addresses the host cannot have. Pointers hold the host's addresses, which all lie in
// one window at a constant distance from the device's, and shaders add that distance when they access memory.
#pragma once

#include "runtime/backends/vulkan/spirv_words.hpp"
#include "runtime/memory/address.hpp"

namespace weft::runtime::vulkan {

struct AddressWindow {
  static constexpr unsigned size_bits = 40;

  /// Returns a window that no other device has, with a device address near its middle.
  static AddressWindow around(Address on_device);

  /// Returns where a range of the device's lies in the window, or 0 if it does not fit.
  Address host_address_of(Address on_device, std::size_t bytes) const;

  Address index;     ///< the bits above `size_bits` of the window's addresses
  Address distance;  ///< from a host address to its device address; a multiple of 2^32, so a GPU adds only one word
};

/// Returns a module that translates the window's addresses wherever it makes a pointer. The module has been checked by
/// `with_modes`.
Words with_translation(const Words& module, const AddressWindow& window);

}  // namespace weft::runtime::vulkan
